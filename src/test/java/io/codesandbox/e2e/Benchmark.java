package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Prints each figure of docs/performance.md beside its baseline from the same run: {@code ./mvnw -Pbenchmark}. It checks
 * every result, and asserts nothing about time.
 */
class Benchmark {
    private static final TestEngine DOCKER = TestEngine.DOCKER;
    static final String PANDAS = "import pandas; print(pandas.Series([1, 2]).sum())";

    private final BenchmarkTable table = new BenchmarkTable();

    @Test
    void measure(@TempDir Path folder) throws IOException {
        DOCKER.setUp();
        // A part that fails costs only its own rows.
        assertAll(
                this::smallCalls,
                this::fromThePool,
                this::startUp,
                this::scale,
                () -> table.note(throughput()),
                () -> table.note(memory()),
                () -> new AgentMeasures(table).measure(Files.createDirectory(folder.resolve("empty"))),
                () -> new DocumentMeasures(table).measure(),
                () -> new KeptMeasures(table).measure(),
                () -> new TransferMeasures(table, folder).measure(),
                () -> new ProjectMeasures(table, folder).measure(),
                () -> new RivalMeasures(table, folder).measure(),
                table::print);
    }

    private void smallCalls() {
        Samples dockerRun = DockerRun.time();
        try (Server server = server(0);
                Box box = server.open()) {
            table.row(
                    "`write_files`, 1 KB",
                    Samples.of(500, () -> ok(box.write("a.txt", "x".repeat(1000)))),
                    dockerRun,
                    0.015);
            table.row("`list_files`", Samples.of(500, () -> ok(box.call("list_files"))), dockerRun, 0.015);
            table.row(
                    "`read_file`, 1 KB",
                    Samples.of(500, () -> ok(box.call("read_file", "path", "a.txt"))),
                    dockerRun,
                    0.015);
            box.write("hello.js", "console.log('hi')");
            // In turns, so that a slow moment of the machine falls on both.
            List<Double> bare = new ArrayList<>();
            Samples run = Samples.of(
                    100,
                    () -> bare.add(Double.parseDouble(stdout(box.js("""
                    const {spawnSync} = require('child_process'); spawnSync(process.execPath, ['hello.js']);
                    const started = performance.now(); spawnSync(process.execPath, ['hello.js']);
                    console.log(performance.now() - started)""")))),
                    () -> assertThat(stdout(box.call("run_javascript", "entrypoint", "hello.js")))
                            .isEqualTo("hi\n"));
            table.row(
                    "`run_javascript`",
                    run,
                    "bare `node`",
                    new Samples(bare.stream().sorted().toList()),
                    1.25);
            table.row("`create_sandbox`, cold", creations(server, () -> Samples.pause(200)), dockerRun, 0.5);
        }
    }

    private void fromThePool() {
        Samples dockerRun = DockerRun.time();
        try (Server server = server(1)) {
            ok(server.call(
                    "destroy_sandbox",
                    "session_id",
                    server.call("create_sandbox").get("session_id").asString()));
            table.row("`create_sandbox`, pooled", creations(server, () -> Samples.pause(700)), dockerRun, 0.03);
            Runnable js = () -> assertThat(stdout(server.call("run_js_code", "code", "console.log(1)")))
                    .isEqualTo("1\n");
            js.run();
            table.row("`run_js_code`, pooled", Samples.of(31, () -> Samples.pause(800), js), dockerRun, 0.08);
            Runnable pandas = () -> assertThat(stdout(server.call("run_python_code", "code", PANDAS)))
                    .isEqualTo("3\n");
            pandas.run();
            Samples pooled = Samples.of(11, () -> Samples.pause(4000), pandas);
            try (Server cold = server(0);
                    Box box = cold.open("python-offline")) {
                Samples.pause(4000);
                box.write("cold.py", PANDAS);
                table.row(
                        "`run_python_code` with pandas, pooled",
                        pooled,
                        "the script, cold",
                        Samples.of(11, () -> stdout(box.call("run_python", "entrypoint", "cold.py"))),
                        0.1);
            }
        }
    }

    private static Samples creations(Server server, Runnable rest) {
        Deque<String> open = new ArrayDeque<>();
        Runnable close = () ->
                Stream.ofNullable(open.poll()).forEach(id -> ok(server.call("destroy_sandbox", "session_id", id)));
        Samples samples = Samples.of(
                31,
                () -> {
                    close.run();
                    rest.run();
                },
                () -> open.add(server.call("create_sandbox").get("session_id").asString()));
        close.run();
        return samples;
    }

    private void startUp() {
        server(1).close(); // setup has done this for the flags that it registers
        Samples dockerRun = DockerRun.time();
        Deque<Server> open = new ArrayDeque<>();
        Runnable close = () -> Stream.ofNullable(open.poll()).forEach(Server::close);
        table.row(
                "Spawn to `tools/list`",
                Samples.of(11, close, () -> {
                    open.add(server(1));
                    assertThat(open.getFirst()
                                    .await(open.getFirst().send("tools/list", Map.of()))
                                    .get("tools"))
                            .isNotEmpty();
                }),
                dockerRun,
                0.6);
        close.run();
    }

    private void scale() {
        try (Server server = server(0);
                Box box = server.open()) {
            box.write("a.txt", "x");
            Runnable read = () -> ok(box.call("read_file", "path", "a.txt"));
            Samples.of(2000, read);
            IntStream.range(1, 3).forEach(n -> ok(server.call("create_sandbox")));
            Samples three = Samples.of(1000, read);
            IntStream.range(3, 30).forEach(n -> ok(server.call("create_sandbox")));
            table.row("`read_file`, 30 sessions open", Samples.of(1000, read), "3 open", three, 1.5);
            Samples hundred = listings(box, 100);
            table.row("`list_files`, 1,000 files", listings(box, 1000), "100 files", hundred, 10);
        }
    }

    private static Samples listings(Box box, int files) {
        stdout(box.js("fs.mkdirSync('d', {recursive: true}); for (let i = 0; i < " + files
                + "; i++) fs.writeFileSync('d/' + i, '')"));
        return Samples.of(
                200,
                () -> assertThat(
                                box.call("list_files", "path", "d").get("files").size())
                        .isEqualTo(files));
    }

    private String throughput() {
        Samples dockerRun = DockerRun.time();
        try (Server server = server(1)) {
            Samples runs = Samples.of(100, () -> stdout(server.call("run_js_code", "code", "console.log(1)")));
            double mean = runs.values().stream().mapToDouble(ms -> ms).average().orElseThrow();
            return String.format(
                    Locale.ROOT,
                    "100 `run_js_code` calls back to back: %.1f a second (median %.0f ms, p99 %.0f ms), against %.1f for `docker run --rm`.",
                    1000 / mean,
                    runs.median(),
                    runs.p99(),
                    1000 / dockerRun.median());
        }
    }

    private String memory() {
        try (Server server = server(1)) {
            Samples.pause(3000);
            List<Long> sizes = new ArrayList<>(List.of(BenchmarkTable.residentMegabytes(server)));
            try (Box box = server.open()) {
                for (int round = 0; round < 3; round++) {
                    for (int i = 0; i < 2500; i++) {
                        ok(box.write("a.txt", "x".repeat(1000)));
                        ok(box.call("read_file", "path", "a.txt"));
                    }
                    sizes.add(BenchmarkTable.residentMegabytes(server));
                }
            }
            return "Server RSS: %d MB idle (target 140); %d, %d and %d MB after 5,000, 10,000 and 15,000 calls (target: no growth)."
                    .formatted(sizes.toArray());
        }
    }

    private static Server server(int spares) {
        return new Server(DOCKER, "--code-sandbox.pool-size=" + spares, "--code-sandbox.max-sessions=30");
    }

    private static void ok(JsonNode result) {
        assertThat(result.get("ok").asBoolean()).as("%s", result).isTrue();
    }
}
