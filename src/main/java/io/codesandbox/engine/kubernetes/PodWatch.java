package io.codesandbox.engine.kubernetes;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.codesandbox.support.Threads;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows this server's Pods over one watch. A Pod's last state is kept after its deletion, since it tells why. */
final class PodWatch implements ResourceEventHandler<Pod> {
    /** {@code pod}: null until the first news of it. */
    record Seen(@Nullable Pod pod, boolean deleted) {
        boolean is(Predicate<Pod> test) {
            return pod != null && test.test(pod);
        }
    }

    private static final Logger log = LoggerFactory.getLogger(PodWatch.class);

    private final Cluster cluster;
    private final String owner;
    private final Map<String, Seen> followed = new HashMap<>();
    private final Object starting = new Object();
    private @Nullable SharedIndexInformer<Pod> informer;
    private CompletableFuture<Void> started = CompletableFuture.completedFuture(null);

    PodWatch(Cluster cluster, String owner) {
        this.cluster = cluster;
        this.owner = owner;
    }

    /** Starts recording a Pod's state. Call it before the Pod is created, so that no event is missed. */
    void follow(String name) {
        watch(false);
        synchronized (this) {
            followed.put(name, new Seen(null, false));
        }
    }

    /** Replaces a watch that has gone silent, as happens when the machine has slept. */
    void restart() {
        watch(true);
    }

    private void watch(boolean afresh) {
        var unused = cluster.call("list and watch Pods", ErrorCode.CONTAINER_START_FAILED, client -> {
            try {
                return start(client, afresh).get();
            } catch (ExecutionException e) {
                throw e.getCause() instanceof Exception cause ? cause : e;
            }
        });
    }

    synchronized void forget(String name) {
        followed.remove(name);
        notifyAll();
    }

    /** The Pod's state once it passes the test, is deleted or forgotten, or the time is up. */
    synchronized Seen await(String name, Predicate<Pod> test, Duration limit) {
        Threads.await(this, () -> seen(name).deleted() || seen(name).is(test), limit);
        return seen(name);
    }

    private Seen seen(String name) {
        return followed.getOrDefault(name, new Seen(null, true));
    }

    /**
     * Starts the watch, or replaces one that has lost its connection, since that would retry ever more slowly. Callers
     * that arrive during a start share it, and wait for it outside the lock.
     */
    private CompletableFuture<Void> start(KubernetesClient client, boolean afresh) {
        synchronized (starting) {
            if (started.isDone() && (afresh || informer == null || !informer.isWatching())) {
                log.debug("Starting a watch on this server's Pods");
                if (informer != null) {
                    informer.stop();
                }
                informer = client.pods().withLabel(Labels.OWNER, owner).runnableInformer(0);
                informer.addEventHandler(this);
                started = informer.start()
                        .toCompletableFuture()
                        .copy()
                        .orTimeout(Cluster.QUERY_LIMIT.toSeconds(), TimeUnit.SECONDS);
            }
            return started;
        }
    }

    @Override
    public void onAdd(Pod pod) {
        note(pod, false);
    }

    @Override
    public void onUpdate(Pod before, Pod pod) {
        note(pod, false);
    }

    @Override
    public void onDelete(Pod pod, boolean finalStateUnknown) {
        note(pod, true);
    }

    private synchronized void note(Pod pod, boolean deleted) {
        followed.replace(pod.getMetadata().getName(), new Seen(pod, deleted));
        notifyAll();
    }
}
