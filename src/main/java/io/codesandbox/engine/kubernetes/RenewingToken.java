package io.codesandbox.engine.kubernetes;

import io.codesandbox.support.Threads;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The bearer token. Renewing it may run a slow credential plug-in, so that is done in the background while requests use
 * the old one.
 */
final class RenewingToken implements OAuthTokenProvider {
    private static final Duration RENEWAL_AGE = Duration.ofMinutes(2);

    private final Supplier<@Nullable String> source;
    private final Clock clock;
    private @Nullable String value;
    private Instant renewedAt;
    private CompletableFuture<Void> renewal = CompletableFuture.completedFuture(null);

    /** {@code value}: null where the kubeconfig gives none, as with a client certificate. */
    RenewingToken(@Nullable String value, Supplier<@Nullable String> source, Clock clock) {
        this.value = value;
        this.source = source;
        this.clock = clock;
        this.renewedAt = clock.instant();
    }

    @Override
    public synchronized @Nullable String getToken() {
        if (value != null && clock.instant().isAfter(renewedAt.plus(RENEWAL_AGE))) {
            var unused = startRenewal();
        }
        return value;
    }

    /** Renews it now. If that fails, the old one stays, and the cluster's refusal is what is reported. */
    void renew() {
        try {
            startRenewal().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException ignored) {
            // The old token stays in use.
        }
    }

    private synchronized CompletableFuture<Void> startRenewal() {
        if (renewal.isDone()) {
            renewedAt = clock.instant();
            renewal = CompletableFuture.runAsync(() -> set(source.get()), work -> Threads.start("renew-token", work));
        }
        return renewal;
    }

    private synchronized void set(@Nullable String renewed) {
        if (renewed != null) {
            value = renewed;
        }
    }
}
