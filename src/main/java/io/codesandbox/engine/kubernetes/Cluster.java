package io.codesandbox.engine.kubernetes;

import io.codesandbox.engine.Deadline;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the Kubernetes client on first use, and gives each request through it a time limit and a plain error. */
final class Cluster implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Cluster.class);

    static final Duration QUERY_LIMIT = Duration.ofSeconds(15);

    /** Something to ask of the cluster. */
    interface Work<T> {
        T on(KubernetesClient client) throws Exception;
    }

    private final Kubeconfig kubeconfig;
    private final ReentrantLock connecting = new ReentrantLock();
    private volatile @Nullable KubernetesClient client;

    Cluster(Kubeconfig kubeconfig) {
        this.kubeconfig = kubeconfig;
    }

    /**
     * Runs one request.
     *
     * @param action completes "may not ..." in the message, if the cluster forbids it
     * @param code the error code for a failure that has no more exact one
     */
    <T> T call(String action, ErrorCode code, Work<T> work) {
        long began = System.nanoTime();
        try {
            T result = Deadline.within(QUERY_LIMIT, () -> loggedIn(work));
            log.debug("Asked the cluster to {}: done in {} ms", action, millisSince(began));
            return result;
        } catch (Exception e) {
            String outcome = e.getClass().getSimpleName() + " with status " + ApiFaults.status(e);
            log.debug("Asked the cluster to {}: {} after {} ms", action, outcome, millisSince(began));
            throw e instanceof SandboxException known ? known : ApiFaults.explain(e, action, code);
        }
    }

    /** For a request that changes nothing. */
    <T> T query(String action, Work<T> work) {
        return call(action, ErrorCode.CONTAINER_UNAVAILABLE, work);
    }

    private static long millisSince(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime).toMillis();
    }

    Kubeconfig kubeconfig() {
        return kubeconfig;
    }

    /** Null until the kubeconfig has been read. */
    @Nullable
    KubernetesClient connected() {
        return client;
    }

    /** A token can expire before it is due for renewal. The refused request did nothing, so it is sent again. */
    private <T> T loggedIn(Work<T> work) throws Exception {
        KubernetesClient current = client();
        try {
            return work.on(current);
        } catch (Exception e) {
            if (!ApiFaults.isLoggedOut(e)
                    || !(current.getConfiguration().getOauthTokenProvider() instanceof RenewingToken token)) {
                throw e;
            }
            log.debug("The cluster refused the token; renewing it");
            token.renew();
            return work.on(current);
        }
    }

    /**
     * The lock is never held over a request, only while the kubeconfig is first read. A credential plug-in may then wait
     * for a login, and those who wait behind it must be able to give up.
     */
    private KubernetesClient client() throws InterruptedException {
        connecting.lockInterruptibly();
        try {
            KubernetesClient current = client;
            if (current == null) {
                current = new KubernetesClientBuilder()
                        .withConfig(kubeconfig.load())
                        .withHttpClientFactory(new JdkHttpClientFactory())
                        .build();
                client = current;
            }
            return current;
        } finally {
            connecting.unlock();
        }
    }

    @Override
    public void close() {
        KubernetesClient current = client;
        if (current != null) {
            current.close();
        }
    }
}
