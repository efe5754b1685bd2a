package io.codesandbox.engine.kubernetes;

import static io.codesandbox.engine.EngineErrors.unavailable;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The empty Leases that own this server's Pods. Deleting many Pods takes longer than a client lets the server live, but
 * once their owner is deleted, the cluster deletes them by itself.
 *
 * <p>Pods that start together do not wait for each other: each asks for a Lease of the same name, and the cluster makes
 * it only once.
 */
final class OwnerLeases {
    private static final Logger log = LoggerFactory.getLogger(OwnerLeases.class);

    /**
     * How long one Lease is given to new Pods. It is short enough that all of them have ended before the Lease counts
     * as abandoned.
     */
    private static final Duration USE = Duration.ofHours(6);

    private static final Duration ABANDONED = Duration.ofHours(24);

    private final Cluster cluster;
    private final String owner;
    private final Instant began = Instant.now();

    /**
     * Creating a Lease takes the read lock and {@link #release} the write lock, so no Lease can appear after the
     * release.
     */
    private final ReadWriteLock making = new ReentrantReadWriteLock();

    private volatile boolean wanted;
    private volatile boolean released;

    OwnerLeases(Cluster cluster, String owner) {
        this.cluster = cluster;
        this.owner = owner;
    }

    /**
     * The owner for a new Pod. The Lease is looked up each time, since a Pod whose owner is gone would be deleted at
     * once.
     */
    OwnerReference forNewPod() {
        wanted = true;
        String name = "code-sandbox-" + owner + "-"
                + Duration.between(began, Instant.now()).dividedBy(USE);
        Lease lease = cluster.call("keep a Lease", ErrorCode.CONTAINER_START_FAILED, client -> {
            refuseIfReleased();
            Lease existing = client.leases().withName(name).get();
            return existing != null ? existing : create(client, name);
        });
        return new OwnerReferenceBuilder()
                .withApiVersion("coordination.k8s.io/v1")
                .withKind("Lease")
                .withName(lease.getMetadata().getName())
                .withUid(lease.getMetadata().getUid())
                .build();
    }

    private Lease create(KubernetesClient client, String name) throws InterruptedException {
        Lease manifest = new LeaseBuilder()
                .withNewMetadata()
                .withName(name)
                .addToLabels(Labels.MANAGED, "true")
                .addToLabels(Labels.OWNER, owner)
                .endMetadata()
                .build();
        Lease lease;
        try {
            lease = holding(making.readLock(), () -> {
                refuseIfReleased();
                return client.leases().resource(manifest).create();
            });
        } catch (KubernetesClientException e) {
            Lease madeMeanwhile =
                    e.getCode() == 409 ? client.leases().withName(name).get() : null;
            if (madeMeanwhile == null) {
                refuseIfReleased();
                throw e;
            }
            return madeMeanwhile;
        }
        log.debug("Made a Lease to own new Pods");
        client.leases().withLabel(Labels.MANAGED, "true").list().getItems().stream()
                .filter(other -> isAbandoned(other, lease))
                .forEach(other -> client.leases().resource(other).delete());
        return lease;
    }

    private void refuseIfReleased() {
        if (released) {
            throw unavailable("The server is shutting down.");
        }
    }

    /**
     * Whether a Lease is so old that its server must have been killed. It is compared with one that was just made, so
     * that both times come from the cluster's clock.
     */
    static boolean isAbandoned(Lease lease, Lease newest) {
        return Instant.parse(lease.getMetadata().getCreationTimestamp())
                .plus(ABANDONED)
                .isBefore(Instant.parse(newest.getMetadata().getCreationTimestamp()));
    }

    /** Has the cluster delete all of this server's Pods, and any that is still on its way. No Lease is made after it. */
    void release() {
        released = true;
        if (wanted) {
            var unused = cluster.call(
                    "delete Leases",
                    ErrorCode.CONTAINER_REMOVAL_FAILED,
                    client -> holding(
                            making.writeLock(),
                            () -> client.leases().withLabel(Labels.OWNER, owner).delete()));
        }
    }

    /** The wait for the lock counts towards the call's time limit. */
    private static <T> T holding(Lock lock, Supplier<T> request) throws InterruptedException {
        lock.lockInterruptibly();
        try {
            return request.get();
        } finally {
            lock.unlock();
        }
    }
}
