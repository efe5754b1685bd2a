package io.codesandbox.engine.kubernetes;

import io.codesandbox.engine.Deadline;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The client, made on first use, and bounded calls through it. */
final class Cluster implements AutoCloseable {
    static final Duration QUERY_LIMIT = Duration.ofSeconds(15);

    /** Something to ask of the cluster. */
    interface Work<T> {
        T on(KubernetesClient client) throws Exception;
    }

    private final Kubeconfig kubeconfig;
    private volatile @Nullable KubernetesClient client;

    Cluster(Kubeconfig kubeconfig) {
        this.kubeconfig = kubeconfig;
    }

    /** {@code action}: completes "may not ...", for a refusal. {@code code}: for a failure with no better one. */
    <T> T call(String action, ErrorCode code, Work<T> work) {
        try {
            return Deadline.within(QUERY_LIMIT, () -> work.on(client()));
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

    private synchronized KubernetesClient client() {
        KubernetesClient current = client;
        if (current == null) {
            current = new KubernetesClientBuilder()
                    .withConfig(kubeconfig.load())
                    .withHttpClientFactory(new JdkHttpClientFactory())
                    .build();
            client = current;
        }
        return current;
    }

    @Override
    public void close() {
        KubernetesClient current = client;
        if (current != null) {
            current.close();
        }
    }
}
