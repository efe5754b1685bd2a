package io.codesandbox.engine.kubernetes;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.codesandbox.model.SandboxException;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The empty Leases that own this server's Pods. Deleting many Pods takes longer than a client lets the server live, but
 * once their owner is deleted, the cluster goes on by itself.
 */
final class Anchors {
    /** One takes new Pods for this long, so that its last has ended well before it counts as abandoned. */
    private static final Duration USE = Duration.ofHours(6);

    private static final Duration ABANDONED = Duration.ofHours(24);

    private final Cluster cluster;
    private final String owner;
    private final ReentrantLock changing = new ReentrantLock();
    private @Nullable String current;
    private volatile boolean wanted;
    private volatile boolean released;
    private Instant usableUntil = Instant.MIN;

    Anchors(Cluster cluster, String owner) {
        this.cluster = cluster;
        this.owner = owner;
    }

    /** It is looked up each time, since a Pod whose owner is gone would be deleted at once. */
    OwnerReference forNewPod() {
        wanted = true;
        Lease lease = inTurn("keep a Lease", ErrorCode.CONTAINER_START_FAILED, client -> {
            if (released) {
                throw new SandboxException(ErrorCode.CONTAINER_UNAVAILABLE, "The server is shutting down.");
            }
            Lease existing = current != null && Instant.now().isBefore(usableUntil)
                    ? client.leases().withName(current).get()
                    : null;
            return existing != null ? existing : create(client);
        });
        return new OwnerReferenceBuilder()
                .withApiVersion("coordination.k8s.io/v1")
                .withKind("Lease")
                .withName(lease.getMetadata().getName())
                .withUid(lease.getMetadata().getUid())
                .build();
    }

    private Lease create(KubernetesClient client) {
        Lease lease = client.leases()
                .resource(new LeaseBuilder()
                        .withNewMetadata()
                        .withGenerateName("code-sandbox-")
                        .addToLabels(Labels.MANAGED, "true")
                        .addToLabels(Labels.OWNER, owner)
                        .endMetadata()
                        .build())
                .create();
        current = lease.getMetadata().getName();
        usableUntil = Instant.now().plus(USE);
        client.leases().withLabel(Labels.MANAGED, "true").list().getItems().stream()
                .filter(other -> isAbandoned(other, lease))
                .forEach(other -> client.leases().resource(other).delete());
        return lease;
    }

    /** As a killed server's is, in time. Both ages are by the cluster's own clock. */
    static boolean isAbandoned(Lease lease, Lease newest) {
        return Instant.parse(lease.getMetadata().getCreationTimestamp())
                .plus(ABANDONED)
                .isBefore(Instant.parse(newest.getMetadata().getCreationTimestamp()));
    }

    /** Has the cluster delete all of this server's Pods, and any that is still on its way. No Lease is made after it. */
    void release() {
        released = true;
        if (wanted) {
            var unused = inTurn(
                    "delete Leases",
                    ErrorCode.CONTAINER_REMOVAL_FAILED,
                    client -> client.leases().withLabel(Labels.OWNER, owner).delete());
        }
    }

    /** The wait for the lock counts towards the call's time limit. */
    private <T> T inTurn(String action, ErrorCode code, Cluster.Work<T> work) {
        return cluster.call(action, code, client -> {
            changing.lockInterruptibly();
            try {
                return work.on(client);
            } finally {
                changing.unlock();
            }
        });
    }
}
