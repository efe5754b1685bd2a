package io.codesandbox.engine.kubernetes;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.KubernetesSettings;
import io.codesandbox.engine.Requirement;
import io.codesandbox.engine.SandboxLayout;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Resources;
import io.codesandbox.model.SandboxException;
import io.fabric8.kubernetes.api.model.AppArmorProfile;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.VolumeMount;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a Pod as the cluster stored it, since admission webhooks can add to it or change it. */
final class PodHardening {
    private PodHardening() {}

    static void verify(Pod pod, Resources resources, KubernetesSettings settings) {
        List<String> unmet = Requirement.unmet(requirements(pod, resources, settings));
        if (!unmet.isEmpty()) {
            throw new SandboxException(
                    ErrorCode.CONTAINER_UNAVAILABLE,
                    "The cluster changes Pods so that it cannot enforce " + String.join(", ", unmet)
                            + ", so it is not used. The user must exempt the namespace from that webhook.");
        }
    }

    static List<Requirement> requirements(Pod pod, Resources resources, KubernetesSettings settings) {
        PodSpec spec = pod.getSpec();
        List<String> names =
                spec.getContainers().stream().map(Container::getName).toList();
        if (!names.equals(List.of(PodManifest.SANDBOX, PodManifest.RELAY))
                || !spec.getInitContainers().isEmpty()) {
            return List.of(new Requirement("the absence of other containers", false));
        }
        Container sandbox = spec.getContainers().get(0);
        Map<String, Quantity> limits = sandbox.getResources().getLimits();
        Quantity memory = PodManifest.bytes(resources.memoryBytes());
        return List.of(
                new Requirement(
                        "the absence of other containers",
                        spec.getEphemeralContainers().isEmpty()),
                new Requirement(
                        "the absence of privileges",
                        spec.getContainers().stream().allMatch(container -> isConfined(container.getSecurityContext()))
                                && addsNothing(spec.getSecurityContext())),
                new Requirement(
                        "the absence of other commands",
                        runsOnly(sandbox, SandboxLayout.SUPERVISOR, "\\d+ pod " + resources.pids())
                                && runsOnly(spec.getContainers().get(1), PodManifest.RELAY_PROGRAM, "hold")),
                new Requirement("the absence of the cluster's DNS", "None".equals(spec.getDnsPolicy())),
                new Requirement("a user for each Pod", user(sandbox) >= PodManifest.FIRST_USER),
                new Requirement(
                        "private namespaces",
                        Stream.of(
                                        spec.getHostNetwork(),
                                        spec.getHostPID(),
                                        spec.getHostIPC(),
                                        spec.getShareProcessNamespace())
                                .noneMatch(Boolean.TRUE::equals)),
                new Requirement("the memory limit", same(limits.get("memory"), memory)),
                new Requirement(
                        "the absence of swap",
                        same(sandbox.getResources().getRequests().get("memory"), memory)),
                new Requirement("the CPU limit", same(limits.get("cpu"), PodManifest.cores(resources.cpus()))),
                new Requirement(
                        "the absence of devices",
                        Set.of("cpu", "memory", "ephemeral-storage").containsAll(limits.keySet())
                                && sandbox.getVolumeDevices().isEmpty()
                                && spec.getResourceClaims().isEmpty()),
                new Requirement(
                        "the absence of tokens and of volumes on disk", hasOnlyMemory(spec, sandbox, resources)),
                new Requirement(
                        "a sealed termination log",
                        PodManifest.TERMINATION_LOG.equals(sandbox.getTerminationMessagePath())),
                new Requirement(
                        "the absence of secrets and service links",
                        sandbox.getEnvFrom().isEmpty()
                                && sandbox.getEnv().stream()
                                        .allMatch(variable -> variable.getValueFrom() == null
                                                || variable.getValueFrom().getSecretKeyRef() == null)
                                && Boolean.FALSE.equals(spec.getEnableServiceLinks())),
                new Requirement(
                        "a single life with a deadline",
                        "Never".equals(spec.getRestartPolicy()) && spec.getActiveDeadlineSeconds() != null),
                new Requirement(
                        "the runtime class",
                        settings.runtimeClass().isEmpty()
                                || settings.runtimeClass().equals(spec.getRuntimeClassName())));
    }

    private static boolean isConfined(@Nullable SecurityContext context) {
        return context != null
                && Boolean.TRUE.equals(context.getRunAsNonRoot())
                && Objects.equals(context.getRunAsGroup(), (long) SandboxLayout.ID)
                && isConfined(context.getAppArmorProfile())
                && Boolean.TRUE.equals(context.getReadOnlyRootFilesystem())
                && Boolean.FALSE.equals(context.getAllowPrivilegeEscalation())
                && !Boolean.TRUE.equals(context.getPrivileged())
                && !"Unmasked".equals(context.getProcMount())
                && context.getCapabilities() != null
                && context.getCapabilities().getDrop().contains("ALL")
                && context.getCapabilities().getAdd().isEmpty()
                && context.getSeccompProfile() != null
                && !"Unconfined".equals(context.getSeccompProfile().getType());
    }

    private static boolean isConfined(@Nullable AppArmorProfile profile) {
        return profile == null || !"Unconfined".equals(profile.getType());
    }

    private static boolean addsNothing(@Nullable PodSecurityContext context) {
        return context == null
                || (context.getSysctls().isEmpty()
                        && context.getSupplementalGroups().isEmpty()
                        && context.getFsGroup() == null
                        && isConfined(context.getAppArmorProfile()));
    }

    /** A hook or a probe would run beside the programs, outside the supervisor's filters. */
    private static boolean runsOnly(Container container, String program, String arguments) {
        return String.join(" ", container.getCommand()).matches(Pattern.quote(program) + " " + arguments)
                && container.getArgs().isEmpty()
                && Stream.of(
                                container.getLifecycle(),
                                container.getLivenessProbe(),
                                container.getReadinessProbe(),
                                container.getStartupProbe())
                        .allMatch(Objects::isNull);
    }

    private static long user(Container container) {
        SecurityContext context = container.getSecurityContext();
        return context == null ? 0 : requireNonNullElse(context.getRunAsUser(), 0L);
    }

    private static boolean hasOnlyMemory(PodSpec spec, Container sandbox, Resources resources) {
        Map<String, Long> folders = SandboxLayout.writableFolders(resources);
        return spec.getVolumes().size() == folders.size()
                && sandbox.getVolumeMounts().size() == folders.size()
                && sandbox.getVolumeMounts().stream()
                        .allMatch(mount -> isMemory(spec, mount, folders.getOrDefault(mount.getMountPath(), -1L)));
    }

    private static boolean isMemory(PodSpec spec, VolumeMount mount, long size) {
        return spec.getVolumes().stream()
                .anyMatch(volume -> volume.getName().equals(mount.getName())
                        && volume.getEmptyDir() != null
                        && "Memory".equals(volume.getEmptyDir().getMedium())
                        && same(volume.getEmptyDir().getSizeLimit(), PodManifest.bytes(size)));
    }

    private static boolean same(@Nullable Quantity stored, Quantity wanted) {
        return stored != null && stored.getNumericalAmount().compareTo(wanted.getNumericalAmount()) == 0;
    }
}
