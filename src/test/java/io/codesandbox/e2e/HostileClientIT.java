package io.codesandbox.e2e;

import static io.codesandbox.e2e.RawClient.bounded;
import static io.codesandbox.e2e.RawClient.meanwhile;
import static io.codesandbox.e2e.RawClient.outcome;
import static io.codesandbox.e2e.RawClient.toolCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.e2e.RawClient.Session;
import io.codesandbox.support.Sizes;
import io.codesandbox.testing.TestEngine;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The installed server, under its launcher's fixed heap, with a client that sends too much or goes away untidily. */
@EnabledOnOs(OS.LINUX)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class HostileClientIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String ENDLESS =
            ",'code':'while (true) await new Promise(go => setTimeout(go, 1000))'" + ",'timeout_seconds':120";

    private static RawClient client;
    private static Session session;
    private static Set<String> containers;
    private static int threads;
    private static int descriptors;

    private static RawClient stalled;
    private static Session stalledSession;

    @BeforeAll
    static void startServers() throws IOException {
        // This one stops reading now, so that the server's half minute of patience passes beside the other tests.
        stalled = new RawClient(DOCKER.launcher("--code-sandbox.idle-timeout=600"));
        stalledSession = stalled.open();
        String file = ",'files':[{'path':'a','content':'" + "x".repeat(2 * Sizes.MIB) + "'}]";
        stalled.call("write_files", stalledSession.arguments(file));
        IntStream.range(0, 200)
                .forEach(id -> stalled.send(
                        toolCall(id, "read_file", stalledSession.arguments(",'path':'a','max_bytes':2097152"))));

        client = new RawClient(DOCKER.launcher("--code-sandbox.fail-closed=false", "--code-sandbox.idle-timeout=600"));
        session = client.open();
        client.call("run_js_code", session.arguments(",'code':'1'"));
        containers = DOCKER.containers();
        threads = count("task");
        descriptors = count("fd");
    }

    @AfterAll
    static void stopServers() {
        for (RawClient started : new RawClient[] {client, stalled}) {
            if (started != null) {
                started.close();
            }
        }
    }

    private static int count(String what) {
        return new File("/proc/" + client.process.pid(), what).list().length;
    }

    private static void assertGoesOn() throws IOException {
        assertThat(client.call("run_js_code", session.arguments(",'code':'6 * 7'"))
                        .get("stdout")
                        .asString())
                .isEqualTo("42\n");
        assertThat(client.stderr()).doesNotContain("ERROR", "OutOfMemory");
    }

    /** Queues the calls behind an endless run, cancels that, and counts their outcomes. Each ID is answered once. */
    private static Map<String, Integer> behindARun(int calls, IntFunction<String> call) {
        var sending = meanwhile(() -> {
            client.send(toolCall(-1, "run_js_code", session.arguments(ENDLESS)));
            IntStream.range(0, calls).forEach(id -> client.send(call.apply(id)));
            client.send("{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':-1}}");
        });
        Map<Integer, String> outcomes = bounded(() -> {
            Map<Integer, String> seen = new HashMap<>();
            for (int i = 0; i < calls; i++) {
                JsonNode reply = client.read();
                seen.put(reply.get("id").asInt(), outcome(reply));
            }
            return seen;
        });
        sending.join();
        assertThat(outcomes.keySet().stream().mapToInt(id -> id).sorted().toArray())
                .isEqualTo(IntStream.range(0, calls).toArray());
        Map<String, Integer> counts = new HashMap<>();
        outcomes.values().forEach(code -> counts.merge(code, 1, Integer::sum));
        return counts;
    }

    @Test
    void theHeapIsFixed() {
        assertThat(client.process.info().arguments().orElseThrow()).contains("-Xmx768m");
    }

    @ParameterizedTest
    @CsvSource(quoteCharacter = '`', textBlock = """
            ', x, x, '
            [, [, ], ]
            """)
    void aLineOf200MegabytesIsRefusedByItsIdThoughThatComesLast(String open, String first, String second, String close)
            throws IOException {
        bounded(() -> {
            client.write("{'method':'tools/call','params':{'name':'run_js_code','arguments':{'code':" + open, 1);
            client.write(first.repeat(Sizes.MIB), 100);
            client.write(second.repeat(Sizes.MIB), 100);
            client.send(close + "}},'jsonrpc':'2.0','id':7}");
            return true;
        });
        JsonNode reply = client.receive();
        assertThat(reply.get("id").asInt()).isEqualTo(7);
        assertThat(outcome(reply)).isEqualTo("INVALID_REQUEST");
        assertGoesOn();
    }

    @Test
    void deepNestingWithinTheSizeLimitIsAParseError() throws IOException {
        client.send("{'method':'ping','params':" + "{'a':".repeat(Sizes.MIB) + "1" + "}".repeat(Sizes.MIB)
                + ",'jsonrpc':'2.0','id':7}");
        JsonNode reply = client.receive();
        assertThat(reply.get("id").asInt()).isEqualTo(7);
        assertThat(reply.at("/error/code").asInt()).isEqualTo(-32700);
        assertGoesOn();
    }

    @Test
    void everyCallOfAFloodIsAnsweredAndThoseBeyondTheBoundAreRefused() throws IOException {
        Map<String, Integer> outcomes = behindARun(
                10_000,
                id -> toolCall(id, "list_files", id % 2 == 0 ? session.arguments("") : "{'session_id':'s" + id + "'}"));
        assertThat(outcomes).containsOnlyKeys("ok", "INVALID_SESSION", "SESSION_LIMIT_EXCEEDED");
        assertThat(outcomes.get("ok")).isLessThanOrEqualTo(256);
        assertGoesOn();
    }

    @Test
    void manyRequestsOfTheLargestSizeFitTheHeap() throws IOException {
        // One character beyond Latin-1 doubles the size of a Java string.
        String content = "\u20ac" + "x".repeat(2 * Sizes.MIB - Sizes.KIB);
        String files = ",'overwrite':true,'files':"
                + IntStream.range(0, 4)
                        .mapToObj(i -> "{'path':'" + i + "','content':'" + content + "'}")
                        .toList();
        String arguments = session.arguments(files);
        assertThat(behindARun(50, id -> toolCall(id, "write_files", arguments)))
                .isEqualTo(Map.of("ok", 8, "SESSION_LIMIT_EXCEEDED", 42));
        assertGoesOn();
    }

    @Test
    void manyRequestsOfTinyValuesFitTheHeap() throws IOException {
        String arguments = session.arguments(",'paths':[" + "[[[[[[[[[[]]]]]]]]]],".repeat(4900) + "[]]");
        assertThat(behindARun(250, id -> toolCall(id, "delete_files", arguments)))
                .containsOnlyKeys("INVALID_REQUEST", "SESSION_LIMIT_EXCEEDED");
        assertGoesOn();
    }

    @Test
    @Order(Order.DEFAULT + 1)
    void noContainerThreadOrDescriptorIsLeft() {
        assertThat(DOCKER.containers()).isSubsetOf(containers);
        await().atMost(PATIENCE).untilAsserted(() -> {
            // The JVM and the reaper start a few of their threads late.
            assertThat(count("task")).isLessThanOrEqualTo(threads + 4);
            assertThat(count("fd")).isLessThanOrEqualTo(descriptors);
        });
    }

    @Test
    void whenStdoutIsClosedTheServerExitsAndRemovesItsContainers() throws Exception {
        try (RawClient deaf = new RawClient(DOCKER.launcher())) {
            Session open = deaf.open();
            deaf.send(toolCall(2, "run_js_code", open.arguments(ENDLESS)));
            deaf.process.getInputStream().close();
            deaf.send("{'jsonrpc':'2.0','id':3,'method':'ping'}");
            assertThat(deaf.process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            assertThat(deaf.stderr()).contains("stdout is closed");
            DOCKER.awaitGone(open.container());
        }
    }

    @Test
    void whenTheParentDiesAndStdinStaysOpenTheServerExitsAndRemovesItsContainers() throws IOException {
        // The inner shell is the parent. The outer one outlives it, so that this JVM keeps the pipes open.
        ProcessBuilder nested = DOCKER.launcher();
        nested.command(List.of(
                "sh",
                "-c",
                "sh -c '\"$0\"; :' \"$0\"; exec sleep 600",
                nested.command().get(0)));
        try (RawClient orphaned = new RawClient(nested)) {
            Session open = orphaned.open();
            orphaned.send(toolCall(2, "run_js_code", open.arguments(ENDLESS)));
            ProcessHandle parent = orphaned.process.children().findFirst().orElseThrow();
            ProcessHandle server = parent.children().findFirst().orElseThrow();
            try {
                parent.destroyForcibly();
                // One that nobody has reaped yet counts as alive, but has no command.
                await().atMost(PATIENCE).until(() -> server.info().command().isEmpty());
            } finally {
                server.destroy();
            }
            assertThat(orphaned.stderr()).contains("the process that started the server has ended");
            DOCKER.awaitGone(open.container());
        }
    }

    @Test
    @Order(Order.DEFAULT + 2)
    void whenTheClientStopsReadingTheServerExitsAndRemovesItsContainers() throws Exception {
        assertThat(stalled.process.waitFor(2, TimeUnit.MINUTES)).isTrue();
        assertThat(stalled.stderr()).contains("the client has stopped reading").doesNotContain("OutOfMemory");
        DOCKER.awaitGone(stalledSession.container());
    }
}
