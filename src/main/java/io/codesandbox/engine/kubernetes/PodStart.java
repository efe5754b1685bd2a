package io.codesandbox.engine.kubernetes;

import static io.codesandbox.engine.EngineErrors.unavailable;

import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.ReportedLimits;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.AwakeClock;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.WebSocket;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one Pod from its manifest to its supervisor's streams, and remembers how far it got, which decides how it is
 * removed.
 */
final class PodStart {
    private static final Logger log = LoggerFactory.getLogger(PodStart.class);

    /**
     * How long an unschedulable Pod waits. Room may be about to come free, but a new node would take longer than a
     * client waits.
     */
    private static final Duration SCHEDULING_LIMIT = Duration.ofSeconds(10);

    /** How long a node may take to report why a Pod ended. */
    private static final Duration REPORT_LIMIT = Duration.ofSeconds(4);

    /** Why the supervisor refuses to serve, by the first byte that it sends. See pod_verdict in protocol.h. */
    private static final Map<Integer, String> REFUSALS = Map.of(
            1,
            "The Pod could write to its node's disk, so it is not used. Its image must declare no VOLUME.",
            2,
            "The Pod's runtime does not enforce a process limit, so it is not used.",
            3,
            "The Pod has a network, and its runtime takes no seccomp filter to close it off, so it is not used.");

    private final Cluster cluster;
    private final PodWatch watch;
    private final String name;
    private final ExecStream stream = new ExecStream(this::whyItEnded);
    private final long end = AwakeClock.nanoTime() + KubernetesEngine.START_LIMIT.toNanos();

    /** The time by which the supervisor has ended itself, even on a node that is cut off. */
    private final long watchdogEnd;

    private volatile boolean mayExist;
    private volatile boolean attached;

    PodStart(Cluster cluster, PodWatch watch, String name, Duration lifetime) {
        this.watchdogEnd =
                System.nanoTime() + KubernetesEngine.START_LIMIT.plus(lifetime).toNanos();
        this.cluster = cluster;
        this.watch = watch;
        this.name = name;
    }

    /** Returns the Pod as the cluster stored it. */
    Pod create(Pod manifest) {
        return cluster.call("create Pods", ErrorCode.CONTAINER_START_FAILED, client -> {
            while (true) {
                mayExist = true;
                try {
                    return client.pods().resource(manifest).create();
                } catch (KubernetesClientException e) {
                    // Creations that race for a quota conflict, and may be sent again.
                    boolean raced =
                            e.getCode() == 409 && String.valueOf(e.getMessage()).contains("resourcequotas");
                    mayExist = e.getCode() / 100 != 4 || (e.getCode() == 409 && !raced);
                    if (!raced) {
                        throw e;
                    }
                    Thread.sleep(50);
                }
            }
        });
    }

    ContainerEngine.Attachment attach() {
        awaitRunning();
        log.debug("The Pod is running, with {} ms left to start", left().toMillis());
        try {
            var unused = cluster.call("exec into Pods", ErrorCode.CONTAINER_START_FAILED, this::exec);
            InputStream from = stream.from();
            int verdict = stream.awaitOutput(left()) ? from.read() : -1;
            log.debug("The Pod's supervisor gave verdict {}", verdict);
            if (verdict == 0) {
                attached = true;
                return new ContainerEngine.Attachment(from, stream.to(), stream, ReportedLimits.CHECKED_POD);
            }
            throw REFUSALS.containsKey(verdict)
                    ? unavailable(REFUSALS.get(verdict) + " See docs/kubernetes.md.")
                    : tooSlow();
        } catch (IOException | SandboxException e) {
            stream.close();
            String silent = "The Pod's supervisor did not answer. Ask the user to run: code-sandbox-mcp doctor";
            throw e instanceof SandboxException known
                    ? known
                    : failure(seen(pod -> true, Duration.ZERO))
                            .orElse(new SandboxException(ErrorCode.CONTAINER_START_FAILED, silent, e));
        }
    }

    /** False where the cluster refused the Pod, so that there is nothing to remove. */
    boolean mayExist() {
        return mayExist;
    }

    /** Ends the supervisor, and returns whether no program can be running: none ever ran, or it is known to have ended. */
    boolean stop() {
        stream.close();
        return !attached || stream.awaitExit() || System.nanoTime() - watchdogEnd > 0;
    }

    private void awaitRunning() {
        Predicate<Pod> decided =
                pod -> PodFaults.isRunning(pod) || PodFaults.cannotStart(pod).isPresent();
        PodWatch.Seen seen = seen(decided, SCHEDULING_LIMIT);
        if (seen.pod() == null) {
            watch.restart();
        }
        if (!seen.is(pod -> PodFaults.unschedulable(pod).isPresent())) {
            seen = seen(decided, left());
        }
        Optional<SandboxException> failure = failure(seen);
        if (failure.isPresent() || !seen.is(PodFaults::isRunning)) {
            throw failure.orElseGet(PodStart::tooSlow);
        }
    }

    private static Optional<SandboxException> failure(PodWatch.Seen seen) {
        return Optional.ofNullable(seen.pod())
                .flatMap(pod -> PodFaults.cannotStart(pod).or(() -> PodFaults.unschedulable(pod)))
                .or(() -> seen.deleted() ? Optional.of(PodFaults.deleted()) : Optional.empty());
    }

    WebSocket exec(KubernetesClient client) throws ExecutionException, InterruptedException {
        String path = "api/v1/namespaces/%s/pods/%s/exec?container=%s&command=%s&command=hand-over"
                .formatted(client.getNamespace(), name, PodManifest.RELAY, PodManifest.RELAY_PROGRAM);
        return client.getHttpClient()
                .newWebSocketBuilder()
                .subprotocol(ExecStream.PROTOCOL)
                .uri(URI.create(client.getMasterUrl() + path + "&stdin=true&stdout=true&stderr=true"))
                .connectTimeout(Cluster.QUERY_LIMIT.toSeconds(), TimeUnit.SECONDS)
                .buildAsync(stream)
                .get();
    }

    private IOException whyItEnded() {
        PodWatch.Seen seen = seen(PodFaults::hasEnded, REPORT_LIMIT);
        SandboxException cause = Optional.ofNullable(seen.pod())
                .flatMap(PodFaults::ended)
                .orElseGet(() -> seen.deleted() ? PodFaults.deleted() : null);
        return new IOException("the Pod's stream ended. " + stream.diagnostics(), cause);
    }

    private PodWatch.Seen seen(Predicate<Pod> test, Duration limit) {
        return watch.await(name, test, limit);
    }

    private Duration left() {
        return Duration.ofNanos(end - AwakeClock.nanoTime());
    }

    private static SandboxException tooSlow() {
        return new SandboxException(
                ErrorCode.CONTAINER_START_FAILED,
                "The sandbox's Pod did not start within " + KubernetesEngine.START_LIMIT.toSeconds()
                        + " s. Its node may be busy, or still pulling the image; try again.");
    }
}
