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

/** The client, made on first use, and bounded calls through it. */
final class Cluster implements AutoCloseable {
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

    /** {@code action}: completes "may not ...", for a refusal. {@code code}: for a failure with no better one. */
    <T> T call(String action, ErrorCode code, Work<T> work) {
        try {
            return Deadline.within(QUERY_LIMIT, () -> loggedIn(work));
        } catch (SandboxException e) {
            throw e;
        } catch (Exception e) {
            throw ApiFaults.explain(e, action, code);
        }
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
                    || !(current.getConfiguration().getOauthTokenProvider() instanceof Token token)) {
                throw e;
            }
            token.renew();
            return work.on(current);
        }
    }

    /** A credential plug-in may wait for a login, and those who wait behind it must be able to give up. */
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
