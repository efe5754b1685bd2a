package io.codesandbox.engine.kubernetes;

import io.codesandbox.config.KubernetesSettings;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.SandboxLayout;
import io.codesandbox.model.Labels;
import io.codesandbox.model.Resources;
import io.codesandbox.support.Sizes;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;

/** The Pod of one sandbox. containers/native/supervisor/pod.c says why it has a second container, and what is done inside. */
final class PodManifest {
    static final String SANDBOX = "sandbox";
    static final String RELAY = "relay";
    static final String RELAY_PROGRAM = "/.sandbox/relay";

    /** No program can enter this folder. */
    static final String TERMINATION_LOG = "/.sandbox/sealed/termination-log";

    /** IDs that no system gives to a person, a service or a user namespace. native/nss_loopback.c names them. */
    static final long FIRST_USER = 1_900_000_000;

    private static final int USERS = 200_000_000;
    private static final long RELAY_MEMORY = 32L * Sizes.MIB;

    /**
     * Added to the lifetime for the Pod's deadline. The supervisor ends the Pod at its lifetime, so this matters only
     * if it never started.
     */
    private static final Duration DEADLINE_MARGIN = KubernetesEngine.START_LIMIT.plusSeconds(5);

    private final SecureRandom random = new SecureRandom();
    private final KubernetesSettings settings;
    private final String owner;

    /** {@code owner}: tells this server's Pods from its peers'. */
    PodManifest(KubernetesSettings settings, String owner) {
        this.settings = settings;
        this.owner = owner;
    }

    Pod of(ContainerEngine.Launch launch) {
        String secret = settings.pullSecret();
        return new PodBuilder()
                .withNewMetadata()
                .withName(launch.name())
                .addToLabels(launch.labels())
                .addToLabels(Labels.OWNER, owner)
                .endMetadata()
                .withNewSpec()
                .withRestartPolicy("Never")
                .withActiveDeadlineSeconds(
                        launch.lifetime().plus(DEADLINE_MARGIN).toSeconds())
                // With 0, every deletion would be forced, and an eviction would leave no trace of its cause.
                .withTerminationGracePeriodSeconds(1L)
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withHostname(SandboxLayout.HOSTNAME)
                // A Pod must have some resolver. This one tells nothing of the cluster.
                .withDnsPolicy("None")
                .withNewDnsConfig()
                .withNameservers("127.0.0.1")
                .endDnsConfig()
                .withRuntimeClassName(settings.runtimeClass().isEmpty() ? null : settings.runtimeClass())
                .withNodeSelector(settings.nodeLabels())
                .withImagePullSecrets(secret.isEmpty() ? List.of() : List.of(new LocalObjectReference(secret)))
                .withVolumes(volumes(launch.resources()))
                .withContainers(sandbox(launch), relay(launch))
                .endSpec()
                .build();
    }

    private Container sandbox(ContainerEngine.Launch launch) {
        Resources resources = launch.resources();
        String lifetime = Long.toString(launch.lifetime().toSeconds());
        ContainerBuilder container = hardened(SANDBOX, launch, FIRST_USER + random.nextInt(USERS))
                .withCommand(SandboxLayout.SUPERVISOR, lifetime, "pod", Integer.toString(resources.pids()))
                .withWorkingDir(SandboxLayout.WORKSPACE);
        for (String folder : SandboxLayout.writableFolders(resources).keySet()) {
            container
                    .addNewVolumeMount()
                    .withName(volumeName(folder))
                    .withMountPath(folder)
                    .endVolumeMount();
        }
        double cpuRequest = Math.min(settings.cpuRequest(), resources.cpus());
        return limited(container, resources.memoryBytes(), resources.cpus(), cpuRequest);
    }

    /**
     * The container that passes the exec's streams to the supervisor. It mostly idles, but a lower CPU limit would slow
     * its start.
     */
    private static Container relay(ContainerEngine.Launch launch) {
        return limited(
                hardened(RELAY, launch, SandboxLayout.ID).withCommand(RELAY_PROGRAM, "hold"), RELAY_MEMORY, 0.5, 0.001);
    }

    private static ContainerBuilder hardened(String name, ContainerEngine.Launch launch, long user) {
        String image = launch.image().id();
        return new ContainerBuilder()
                .withName(name)
                .withImage(image)
                // What a tag names can change, so only a digest is ever pulled.
                .withImagePullPolicy(image.contains("@sha256:") ? "IfNotPresent" : "Never")
                .withTerminationMessagePath(TERMINATION_LOG)
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withRunAsUser(user)
                .withRunAsGroup((long) SandboxLayout.ID)
                .withPrivileged(false)
                .withAllowPrivilegeEscalation(false)
                .withReadOnlyRootFilesystem(true)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .endSecurityContext();
    }

    /** A node gives no swap to a container whose memory request is its limit. */
    private static Container limited(ContainerBuilder container, long memory, double cpus, double cpuRequest) {
        return container
                .withNewResources()
                .addToLimits("memory", bytes(memory))
                .addToRequests("memory", bytes(memory))
                .addToLimits("cpu", cores(cpus))
                .addToRequests("cpu", cores(cpuRequest))
                .endResources()
                .build();
    }

    private static List<Volume> volumes(Resources resources) {
        return SandboxLayout.writableFolders(resources).entrySet().stream()
                .map(folder -> new VolumeBuilder()
                        .withName(volumeName(folder.getKey()))
                        .withNewEmptyDir()
                        .withMedium("Memory")
                        .withSizeLimit(bytes(folder.getValue()))
                        .endEmptyDir()
                        .build())
                .toList();
    }

    private static String volumeName(String folder) {
        return folder.substring(folder.lastIndexOf('/') + 1);
    }

    static Quantity bytes(long count) {
        return new Quantity(Long.toString(count));
    }

    static Quantity cores(double count) {
        return new Quantity(Math.round(count * 1000) + "m");
    }
}
