package io.codesandbox.engine.kubernetes;

import static io.codesandbox.engine.EngineErrors.unavailable;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.KubernetesSettings;
import io.codesandbox.support.FailureText;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the cluster: in the file that the settings name, else as kubectl does, else by the Pod's own account. */
final class Kubeconfig {
    private static final int REQUEST_LIMIT_MS = 10_000;

    /**
     * kubectl pings this often too. A load balancer closes a stream that seems idle, and a sandbox ends with its
     * stream.
     */
    private static final long PING_INTERVAL_MS = 5_000;

    private static final Path ACCOUNT_TOKEN = Path.of("/var/run/secrets/kubernetes.io/serviceaccount/token");

    private final KubernetesSettings settings;

    Kubeconfig(KubernetesSettings settings) {
        this.settings = settings;
    }

    /** The files that are read, whether or not they exist. */
    List<Path> files() {
        if (settings.kubeconfigFile().isPresent()) {
            return List.of(settings.kubeconfigFile().orElseThrow());
        }
        return Config.getKubeconfigFilenames().stream()
                .filter(name -> !name.isEmpty())
                .map(Path::of)
                .toList();
    }

    Config load() {
        Config config = read(settings.context().isEmpty() ? null : settings.context());
        config.setOauthTokenProvider(
                new RenewingToken(config.getAutoOAuthToken(), () -> tokenFor(config), Clock.systemUTC()));
        if (!settings.namespace().isEmpty()) {
            config.setNamespace(settings.namespace());
        } else if (requireNonNullElse(config.getNamespace(), "").isEmpty()) {
            config.setNamespace("default");
        }
        config.setConnectionTimeout(REQUEST_LIMIT_MS);
        config.setRequestTimeout(REQUEST_LIMIT_MS);
        config.setRequestRetryBackoffLimit(2);
        config.setWebsocketPingInterval(PING_INTERVAL_MS);
        return config;
    }

    /**
     * Reads a fresh token, if the context still names the same cluster. fabric8's own renewal would take any
     * context's token.
     */
    @Nullable
    String tokenFor(Config first) {
        Config now = read(contextOf(first));
        if (!now.getMasterUrl().equals(first.getMasterUrl())) {
            throw unavailable("The kubeconfig now names another cluster. The user must restart the server.");
        }
        return now.getAutoOAuthToken();
    }

    private static @Nullable String contextOf(Config config) {
        NamedContext context = config.getCurrentContext();
        return context == null ? null : context.getName();
    }

    private Config read(@Nullable String context) {
        // A relative entry of KUBECONFIG is in the working directory, and a kubeconfig can name a program to run.
        if (!files().stream().allMatch(Path::isAbsolute)) {
            throw unavailable("KUBECONFIG must hold absolute paths.");
        }
        boolean found = files().stream().anyMatch(Files::isRegularFile);
        // Clients drop the variables that name the API server, which then goes by its name in the cluster's DNS.
        boolean inCluster =
                settings.kubeconfigFile().isEmpty() && context == null && Files.isRegularFile(ACCOUNT_TOKEN);
        if (!found && !inCluster) {
            throw unavailable("No kubeconfig was found. The user must name one in CODE_SANDBOX_KUBERNETES_KUBECONFIG.");
        }
        Config config;
        try {
            config = settings.kubeconfigFile()
                    .map(file -> Config.fromKubeconfig(context, file.toFile()))
                    .orElseGet(() -> Config.autoConfigure(context));
        } catch (RuntimeException e) {
            // The parser's message would quote the file, which holds credentials.
            throw unavailable(
                    "The kubeconfig cannot be read. The user must correct it.", new IOException(FailureText.locate(e)));
        }
        // fabric8 would fall back on another context, or on an address of its own choosing.
        String used = contextOf(config);
        if (found
                && (used == null
                        || (context != null && !context.equals(used))
                        || config.getFileWithCluster() == null)) {
            throw unavailable(
                    "The kubeconfig has no such context, or no cluster for it. The user must check CODE_SANDBOX_KUBERNETES_CONTEXT.");
        }
        return config;
    }
}
