package io.codesandbox.engine.kubernetes;

import static io.codesandbox.engine.EngineErrors.unavailable;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.KubernetesSettings;
import io.codesandbox.engine.Requirement;
import io.codesandbox.engine.SandboxLayout;
import io.codesandbox.model.Resources;
import io.fabric8.kubernetes.api.model.AppArmorProfile;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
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
            throw unavailable("The cluster changes Pods so that it cannot enforce " + String.join(", ", unmet)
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
        Quantity reserved = sandbox.getResources().getRequests().get("memory");
        boolean unprivileged = spec.getContainers().stream().allMatch(each -> isConfined(each.getSecurityContext()))
                && addsNothing(spec.getSecurityContext());
        boolean ownCommands = runsOnly(sandbox, SandboxLayout.SUPERVISOR, "\\d+ pod " + resources.pids())
                && runsOnly(spec.getContainers().get(1), PodManifest.RELAY_PROGRAM, "hold");
        Stream<Boolean> shared =
                Stream.of(spec.getHostNetwork(), spec.getHostPID(), spec.getHostIPC(), spec.getShareProcessNamespace());
        boolean noDevices = Set.of("cpu", "memory", "ephemeral-storage").containsAll(limits.keySet())
                && sandbox.getVolumeDevices().isEmpty()
                && spec.getResourceClaims().isEmpty();
        boolean sealed = PodManifest.TERMINATION_LOG.equals(sandbox.getTerminationMessagePath());
        boolean noSecrets = sandbox.getEnvFrom().isEmpty()
                && sandbox.getEnv().stream()
                        .map(EnvVar::getValueFrom)
                        .allMatch(from -> from == null || from.getSecretKeyRef() == null)
                && Boolean.FALSE.equals(spec.getEnableServiceLinks());
        boolean singleLife = "Never".equals(spec.getRestartPolicy()) && spec.getActiveDeadlineSeconds() != null;
        String runtime = settings.runtimeClass();
        return List.of(
                new Requirement(
                        "the absence of other containers",
                        spec.getEphemeralContainers().isEmpty()),
                new Requirement("the absence of privileges", unprivileged),
                new Requirement("the absence of other commands", ownCommands),
                new Requirement("the absence of the cluster's DNS", "None".equals(spec.getDnsPolicy())),
                new Requirement("a user for each Pod", user(sandbox) >= PodManifest.FIRST_USER),
                new Requirement("private namespaces", shared.noneMatch(Boolean.TRUE::equals)),
                new Requirement("the memory limit", same(limits.get("memory"), memory)),
                new Requirement("the absence of swap", same(reserved, memory)),
                new Requirement("the CPU limit", same(limits.get("cpu"), PodManifest.cores(resources.cpus()))),
                new Requirement("the absence of devices", noDevices),
                new Requirement(
                        "the absence of tokens and of volumes on disk", hasOnlyMemory(spec, sandbox, resources)),
                new Requirement("a sealed termination log", sealed),
                new Requirement("the absence of secrets and service links", noSecrets),
                new Requirement("a single life with a deadline", singleLife),
                new Requirement("the runtime class", runtime.isEmpty() || runtime.equals(spec.getRuntimeClassName())));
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
        Stream<?> probes =
                Stream.of(container.getLivenessProbe(), container.getReadinessProbe(), container.getStartupProbe());
        return String.join(" ", container.getCommand()).matches(Pattern.quote(program) + " " + arguments)
                && container.getArgs().isEmpty()
                && container.getLifecycle() == null
                && probes.allMatch(Objects::isNull);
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
