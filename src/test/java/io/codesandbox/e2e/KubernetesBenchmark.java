package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.EngineUnderTest;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestCluster;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Prints the figures of docs/kubernetes.md. It checks every result, and asserts nothing about time. */
class KubernetesBenchmark {
    private static final String SESSIONS = "--code-sandbox.max-sessions=50";

    private final List<String> rows = new ArrayList<>();
    private final Deque<String> open = new ArrayDeque<>();
    private Samples exec;

    @Test
    void measure() {
        try (TestCluster cluster = new TestCluster()) {
            cold(cluster);
            pooled(cluster);
            String fifty = fifty(cluster);
            System.out.printf(
                    "%n| Measure | n | Median ms | p99 ms | Ratio to the first row |%n|---|--:|--:|--:|--:|%n%s%n%n%s%n",
                    String.join("\n", rows), fifty);
        }
    }

    private void cold(TestCluster cluster) {
        try (Server server = new Server(cluster, SESSIONS);
                Box box = server.open()) {
            exec = Samples.of(
                    21,
                    () -> assertThat(cluster.kubectl("exec", box.container(), "-c", "sandbox", "--", "node", "-p", "1"))
                            .isEqualTo("1\n"));
            row("`kubectl exec` of `node -p 1` in a running Pod", exec);
            row(
                    "`write_files`, 1 KB",
                    Samples.of(500, () -> box.write("a.txt", "x".repeat(1000)).required("files")));
            row(
                    "`read_file`, 1 KB",
                    Samples.of(500, () -> box.call("read_file", "path", "a.txt").required("content")));
            box.write("hello.js", "console.log(1)");
            row("`run_javascript`", Samples.of(51, () -> stdout(box.call("run_javascript", "entrypoint", "hello.js"))));
            row("`create_sandbox`, cold", Samples.of(11, () -> create(server)));
            row(
                    "`destroy_sandbox`",
                    Samples.of(
                            11,
                            () -> Samples.pause(1000),
                            () -> server.call("destroy_sandbox", "session_id", open.pop())
                                    .required("destroyed")));
        }
    }

    private void pooled(TestCluster cluster) {
        try (Server server = new Server(cluster, SESSIONS, "--code-sandbox.pool-size=1")) {
            create(server);
            row("`create_sandbox`, pooled", Samples.of(11, () -> Samples.pause(4000), () -> create(server)));
            Runnable run = () -> stdout(server.call("run_js_code", "code", "console.log(1)"));
            run.run();
            row("`run_js_code`, pooled", Samples.of(11, () -> Samples.pause(4000), run));
        }
    }

    private static String fifty(TestCluster cluster) {
        Samples.pause(10_000);
        Server server =
                new Server(cluster, SESSIONS, "--code-sandbox.memory=128MB", "--code-sandbox.workspace-size=8MB");
        try (server) {
            Samples opening = Samples.of(
                    1,
                    () -> IntStream.range(0, 50)
                            .mapToObj(i -> server.start("create_sandbox"))
                            .toList()
                            .forEach(id -> server.payload(id).required("session_id")));
            Samples.pause(5000);
            Samples exit = Samples.of(1, server::close);
            Samples draining = Samples.of(
                    1,
                    () -> EngineUnderTest.within(120)
                            .until(() -> cluster.containers().isEmpty()));
            return String.format(
                    Locale.ROOT,
                    "50 sandboxes asked for at once were open in %.1f s. The server then exited in %.0f ms, and its last Pod was gone %.1f s later.",
                    opening.median() / 1000,
                    exit.median(),
                    draining.median() / 1000);
        }
    }

    private void create(Server server) {
        open.add(server.call("create_sandbox").required("session_id").asString());
    }

    private void row(String name, Samples samples) {
        rows.add(String.format(
                Locale.ROOT,
                "| %s | %d | %.1f | %.1f | %.3f |",
                name,
                samples.values().size(),
                samples.median(),
                samples.p99(),
                samples.median() / exec.median()));
    }
}
