package io.codesandbox.engine.kubernetes;

import io.codesandbox.config.KubernetesSettings;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Pod for each sandbox. */
final class KubernetesEngine implements ContainerEngine {
    private static final Logger log = LoggerFactory.getLogger(KubernetesEngine.class);

    /**
     * Shorter than the minute after which clients give up, and than the age at which other servers sweep a Pod that has
     * not started.
     */
    static final Duration START_LIMIT = Duration.ofSeconds(40);

    private static final Duration ABSENCE_POLL = Duration.ofMillis(200);

    private final Cluster cluster;
    private final KubernetesSettings settings;
    private final PodManifest manifests;
    private final PodWatch watch;
    private final OwnerLeases leases;
    private final Map<String, PodStart> own = new ConcurrentHashMap<>();
    private final String owner = UUID.randomUUID().toString();
    private volatile boolean released;

    KubernetesEngine(Cluster cluster, KubernetesSettings settings) {
        this.cluster = cluster;
        this.settings = settings;
        this.manifests = new PodManifest(settings, owner);
        this.watch = new PodWatch(cluster, owner);
        this.leases = new OwnerLeases(cluster, owner);
    }

    @Override
    public String describe() {
        var version = cluster.query("read the version", KubernetesClient::getKubernetesVersion);
        return "Kubernetes " + version.getGitVersion().replaceAll("^v|[^\\w.+-]", "");
    }

    /** Only a node can tell whether it has an image, so a missing one shows when its Pod starts. */
    @Override
    public Image resolve(SandboxProfile profile) {
        return new Image(settings.reference(profile.image()), Map.of());
    }

    @Override
    public Attachment start(Launch launch) {
        PodStart start = new PodStart(cluster, watch, launch.name(), launch.lifetime());
        own.put(launch.name(), start);
        watch.follow(launch.name());
        Pod manifest = manifests.of(launch);
        manifest.getMetadata().setOwnerReferences(List.of(leases.forNewPod()));
        // The Pod may be starting by now, but it runs nothing until it is attached to.
        PodHardening.verify(start.create(manifest), launch.resources(), settings);
        return start.attach();
    }

    @Override
    public List<Managed> list() {
        return managedPods(cluster)
                .filter(this::mayBeAbandoned)
                .map(KubernetesEngine::managed)
                .toList();
    }

    static Stream<Pod> managedPods(Cluster cluster) {
        Cluster.Work<PodList> listing =
                client -> client.pods().withLabel(Labels.MANAGED, "true").list();
        return cluster.query("list Pods", listing).getItems().stream();
    }

    /**
     * Whether the sweep should judge this Pod. This server removes its own Pods itself, once it has reported why they
     * ended. A running Pod is left to its deadline, which goes by the cluster's clock; the expiry label goes by one
     * server's, and servers' clocks may differ.
     */
    private boolean mayBeAbandoned(Pod pod) {
        return !own.containsKey(pod.getMetadata().getName())
                && (state(pod) != State.LIVE || pod.getSpec().getActiveDeadlineSeconds() == null);
    }

    static State state(Pod pod) {
        return switch (String.valueOf(PodFaults.status(pod).getPhase())) {
            case "Pending" -> State.CREATED;
            case "Succeeded", "Failed" -> State.STOPPED;
            default -> State.LIVE;
        };
    }

    private static Managed managed(Pod pod) {
        return new Managed(
                pod.getMetadata().getName(),
                state(pod),
                Instant.parse(pod.getMetadata().getCreationTimestamp()),
                Labels.time(pod.getMetadata().getLabels().getOrDefault(Labels.EXPIRES_AT, "")));
    }

    /**
     * A forced deletion is immediate, but does not prove that the processes have ended. So it is used only when none
     * can be running. Otherwise this waits for the node to confirm.
     */
    @Override
    public void remove(String name) {
        PodStart start = own.get(name);
        if (start == null || (start.mayExist() && !released)) {
            boolean force = start != null && start.stop();
            log.debug("Deleting a Pod {}", force ? "by force" : "and waiting for its node to confirm");
            var unused = cluster.call("delete Pods", ErrorCode.CONTAINER_REMOVAL_FAILED, client -> {
                PodResource pod = client.pods().withName(name);
                if (force) {
                    return pod.withGracePeriod(0).delete();
                }
                var deleted = pod.delete();
                while (pod.get() != null) {
                    Thread.sleep(ABSENCE_POLL.toMillis());
                }
                return deleted;
            });
        }
        own.remove(name);
        watch.forget(name);
    }

    /** The Lease goes first, so the cluster deletes the Pods even if the server is killed now. Forcing them is quicker. */
    @Override
    public void releaseAll() {
        if (released) {
            return;
        }
        try {
            leases.release();
            released = true;
            if (!own.isEmpty()) {
                Cluster.Work<?> forceAll = client -> client.pods()
                        .withLabel(Labels.OWNER, owner)
                        .withGracePeriod(0)
                        .delete();
                var unused = cluster.call("delete Pods", ErrorCode.CONTAINER_REMOVAL_FAILED, forceAll);
            }
        } catch (SandboxException ignored) {
            // The caller goes on to remove each Pod by itself.
        }
    }
}
