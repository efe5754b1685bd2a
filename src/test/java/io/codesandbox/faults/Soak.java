package io.codesandbox.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.audit.AuditLines;
import io.codesandbox.support.Threads;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Thousands of mixed calls from several servers on one engine and one audit log: {@code ./mvnw -Psoak}. */
class Soak {
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final int CALLS = Integer.getInteger("soak.calls", 5000);
    private static final int SERVERS = 3;
    private static final int CLIENTS_PER_SERVER = 2;
    private static final String WORKERS = "tool-call|pool|remove|engine-call|idle|docker-java.*";

    private final TestEngine engine = TestEngine.DOCKER;
    private final Path audit = TestEngine.scratch().resolve("audit.jsonl");
    private final List<Server> servers = new ArrayList<>();
    private final List<SoakClient> clients = new ArrayList<>();

    @Test
    void everyResultIsRightAndNothingIsLeft() throws IOException {
        engine.setUp();
        Set<String> others = engine.containers();
        try {
            for (int i = 0; i < SERVERS; i++) {
                startServer(i);
            }
            List<Footprint> before = idleFootprints(others);

            long started = System.nanoTime();
            CompletableFuture.allOf(clients.stream()
                            .map(client -> CompletableFuture.runAsync(
                                    () -> client.work(CALLS / clients.size()), work -> Threads.start("client", work)))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
            List<String> calls =
                    clients.stream().flatMap(client -> client.calls().stream()).toList();
            System.out.printf(
                    "soak: %d calls in %d s from %d clients of %d servers, seed %d%n",
                    calls.size(), (System.nanoTime() - started) / 1_000_000_000, clients.size(), SERVERS, SEED);
            System.out.printf("soak: by tool: %s%n", tally(calls.stream().map(call -> call.split(" ", 3)[0])));
            System.out.printf("soak: by result: %s%n", tally(calls.stream().map(call -> call.split(" ", 3)[1])));

            // The servers are still running: their pools drain and their idle workers end.
            Stage.patiently().until(engine::containers, others::containsAll);
            System.out.println("soak: no container is left");
            for (int i = 0; i < SERVERS; i++) {
                assertSettles(servers.get(i), before.get(i));
            }
            assertAudited(calls);
            clients.forEach(SoakClient::assertCancelledCallsGotNoReply);
            for (Server server : servers) {
                assertThat(server.otherLines()).isEmpty();
                assertThat(server.finish()).doesNotContain("WARN", "ERROR");
            }
        } finally {
            servers.forEach(Server::close);
        }
    }

    /** Makes one call, which loads the engine's client. */
    private void startServer(int number) {
        boolean failClosed = number > 0;
        ProcessBuilder launcher = engine.launcher(
                "--code-sandbox.fail-closed=" + failClosed,
                "--code-sandbox.commands=" + !failClosed,
                "--code-sandbox.idle-timeout=55",
                "--code-sandbox.max-sessions=" + 2 * CLIENTS_PER_SERVER,
                "--code-sandbox.audit-log=" + audit);
        launcher.environment().remove("CODE_SANDBOX_POOL_SIZE");
        Server server = new Server(engine, launcher);
        servers.add(server);
        for (int i = 0; i < CLIENTS_PER_SERVER; i++) {
            clients.add(new SoakClient(server, failClosed, SEED * 1000 + clients.size()));
        }
        clients.get(clients.size() - 1).oneShot();
    }

    /** What each server holds once the spare that its first call started has come and gone, and its workers have ended. */
    private List<Footprint> idleFootprints(Set<String> others) {
        return servers.stream()
                .map(server -> Stage.patiently()
                        .until(
                                () -> Footprint.atRest(server.process()),
                                now -> now.threads().stream().noneMatch(name -> name.matches(WORKERS))
                                        && others.containsAll(engine.containers())))
                .toList();
    }

    private static void assertSettles(Server server, Footprint before) throws IOException {
        before.awaitNoGrowthIn(server.process(), Set.of());
        Footprint after = Footprint.atRest(server.process());
        String peak = Files.readAllLines(Path.of("/proc/" + server.process().pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM:"))
                .findFirst()
                .orElseThrow();
        System.out.printf(
                "soak: a server went from %d to %d threads and from %d to %d descriptors, and its memory peaked at %d MiB%n",
                before.threads().size(),
                after.threads().size(),
                before.descriptors().size(),
                after.descriptors().size(),
                Long.parseLong(peak.replaceAll("\\D", "")) / 1024);
    }

    private void assertAudited(List<String> calls) throws IOException {
        List<JsonNode> lines;
        try (Stream<Path> files = Files.list(audit.getParent())) {
            lines = files.filter(file -> file.getFileName().toString().matches("audit\\.jsonl(\\.\\d+)?"))
                    .flatMap(file -> AuditLines.in(file).stream())
                    .toList();
        }
        assertThat(lines).allMatch(line -> line.has("timestamp") && line.has("duration_ms"));
        Map<String, Long> audited = tally(lines.stream()
                .map(line -> SoakClient.describe(
                        line.get("tool").asString(),
                        line.get("result").asString(),
                        line.path("session_hash").asString(""))));
        assertThat(audited).isEqualTo(tally(calls.stream()));
        System.out.printf("soak: %d audit lines, one for each call, with its tool, result and session%n", lines.size());
    }

    private static Map<String, Long> tally(Stream<String> words) {
        return words.collect(Collectors.groupingBy(word -> word, TreeMap::new, Collectors.counting()));
    }
}
