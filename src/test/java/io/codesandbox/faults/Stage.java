package io.codesandbox.faults;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/** A server behind a proxy of its own, and what it held before any fault. */
final class Stage implements AutoCloseable {
    /** These wait a minute for more work. That none is stuck shows in every call being answered. */
    private static final Set<String> IDLE_WORKERS = Set.of("idle", "tool-call", "pool");

    final DaemonProxy daemon = new DaemonProxy();
    final Server server;
    private final Footprint before;

    Stage(String... flags) {
        server = anotherServer(flags);
        awaitNoContainers();
        before = Footprint.atRest(server.process());
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(500));
    }

    /** It has run one program. Servers start in turn, as several at once could miss their own deadlines on two cores. */
    Server anotherServer(String... flags) {
        ProcessBuilder launcher = TestEngine.DOCKER.launcher(flags);
        launcher.environment().remove("DOCKER_CONTEXT");
        launcher.environment().put("DOCKER_HOST", daemon.address());
        synchronized (Stage.class) {
            Server started = new Server(TestEngine.DOCKER, launcher);
            awaitServing(started);
            return started;
        }
    }

    Box open() {
        return open("javascript-offline");
    }

    Box open(String profile) {
        JsonNode created = server.call("create_sandbox", "profile", profile);
        assertThat(created.has("session_id")).as("%s", created).isTrue();
        return new Box(server, created.get("session_id").asString(), daemon.newest());
    }

    /** Starts a program that prints "started" and goes on, and returns its request once the server has that output. */
    int startEndlessRun(Box box, int timeoutSeconds) {
        int seen = server.otherLines().size();
        int run = server.send(
                "tools/call",
                Map.of(
                        "name",
                        "run_js_code",
                        "_meta",
                        Map.of("progressToken", "run-" + seen),
                        "arguments",
                        Map.of(
                                "session_id",
                                box.id(),
                                "timeout_seconds",
                                timeoutSeconds,
                                "code",
                                "console.log('started'); await new Promise(end => setTimeout(end, 1e6))")));
        await().atMost(Duration.ofSeconds(60))
                .until(() -> server.otherLines().stream().skip(seen).anyMatch(line -> line.contains("started")));
        return run;
    }

    void awaitNoContainers() {
        patiently().until(daemon::states, List::isEmpty);
    }

    /** A session whose removal failed keeps its slot until the next retry. */
    private static void awaitServing(Server server) {
        JsonNode created = patiently()
                .pollDelay(Duration.ZERO)
                .until(() -> server.call("create_sandbox"), result -> result.has("session_id"));
        try (Box box = new Box(server, created.get("session_id").asString(), "")) {
            assertThat(stdout(box.js("console.log(6 * 7)"))).isEqualTo("42\n");
        }
    }

    /** No container is left, the same process serves a new session, and it holds no more than it did at first. */
    void assertRecovered() {
        awaitNoContainers();
        awaitServing(server);
        awaitNoContainers();
        before.awaitNoGrowthIn(server.process(), IDLE_WORKERS);
        assertThat(server.finish()).doesNotContain("\tat ", "ERROR").doesNotContainPattern("[0-9a-f]{12}");
    }

    @Override
    public void close() throws IOException {
        try (daemon) {
            server.close();
        }
    }
}
