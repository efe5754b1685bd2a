package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The benchmark's rows under the agent profile. */
final class AgentMeasures {
    private static final TestEngine DOCKER = TestEngine.DOCKER;
    private static final String CHART =
            "import matplotlib.pyplot as plt, scipy.stats; plt.plot(scipy.stats.zscore([1, 2, 4])); print(3)";
    private final BenchmarkTable table;

    AgentMeasures(BenchmarkTable table) {
        this.table = table;
    }

    void measure() {
        table.row("The first pandas run, 6 s after the handshake", firstRun(Benchmark.PANDAS, 6000, 7), 0.25);
        table.note("A first chart with `scipy.stats`, 6 s after the handshake: %.0f ms."
                .formatted(firstRun(CHART, 6000, 3).median()));
        table.note("A first pandas run sent straight after the handshake: %.0f ms."
                .formatted(firstRun(Benchmark.PANDAS, 0, 5).median()));
        bursts();
        inASession();
        forks(100, 3);
        forks(10, 3);
    }

    /** With the profile's own pool. */
    private static Server asInstalled() {
        ProcessBuilder launcher = DOCKER.launcher("--spring.profiles.active=agent");
        launcher.environment().remove("CODE_SANDBOX_POOL_SIZE");
        return new Server(DOCKER, launcher);
    }

    private static Samples firstRun(String code, long pause, int count) {
        List<Double> values = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            try (Server server = asInstalled()) {
                values.addAll(Samples.of(
                                1,
                                () -> Samples.pause(pause),
                                () -> assertThat(stdout(server.call("run_python_code", "code", code)))
                                        .isEqualTo("3\n"))
                        .values());
            }
        }
        return new Samples(values.stream().sorted().toList());
    }

    private void bursts() {
        try (Server server = asInstalled()) {
            Samples.pause(8000);
            table.note("Idle under `agent`: the server %d MB, and the spares %s."
                    .formatted(BenchmarkTable.residentMegabytes(server), sparesMemory()));
            Runnable batch = () -> IntStream.range(0, 4)
                    .mapToObj(n -> server.start("run_python_code", "code", Benchmark.PANDAS))
                    .toList()
                    .forEach(call -> assertThat(stdout(server.payload(call))).isEqualTo("3\n"));
            table.note("The first batch of four pandas runs: %.0f ms."
                    .formatted(Samples.of(1, batch).median()));
            table.row(
                    "Four pandas runs at once, after such a batch",
                    Samples.of(5, () -> Samples.pause(10_000), batch),
                    0.75);
            Samples.pause(10_000);
            table.note("After such batches the spares hold %s.".formatted(sparesMemory()));
        }
    }

    private static List<String> sparesMemory() {
        Stream<String> command = Stream.of("stats", "--no-stream", "--format", "{{.MemUsage}}");
        return DOCKER.cli(Stream.concat(command, DOCKER.containers().stream()).toArray(String[]::new))
                .lines()
                .map(usage -> usage.substring(0, usage.indexOf(' ')))
                .toList();
    }

    private void inASession() {
        try (Server server = new Server(DOCKER, "--spring.profiles.active=agent");
                Box box = server.open("toolbox-offline")) {
            table.row(
                    "`run_command` of `echo`",
                    Samples.of(200, () -> assertThat(stdout(box.sh("echo 1"))).isEqualTo("1\n")),
                    0.03);
            stdout(box.python(
                    "import os; os.system('mkdir node_modules && cd node_modules && seq 30000 | xargs touch')"));
            table.row(
                    "A cell beside 30,000 files in `node_modules`",
                    Samples.of(200, () -> assertThat(stdout(box.python("1"))).isEqualTo("1\n")),
                    0.03);
        }
    }

    /** The source holds that many MB of files, and a DataFrame as large. */
    private void forks(int megabytes, double target) {
        try (Server server = new Server(DOCKER, "--spring.profiles.active=agent", "--code-sandbox.pool-size=1");
                Box box = server.open("toolbox-offline")) {
            stdout(box.python("""
    import os, numpy, pandas
    for n in range(%d):
        with open(f'part{n}.bin', 'wb') as part: part.write(os.urandom(10**6))
    del part
    frame = pandas.DataFrame(numpy.random.rand(%d * 12500, 10))""".formatted(megabytes, megabytes)));
            String fingerprint = "float(frame.to_numpy().sum()), sum(map(os.path.getsize, os.listdir()))";
            String expected = stdout(box.python(fingerprint));
            Deque<Box> made = new ArrayDeque<>();
            Runnable checkAndClose = () -> Stream.ofNullable(made.poll()).forEach(fork -> {
                assertThat(stdout(fork.python(fingerprint))).isEqualTo(expected);
                fork.close();
            });
            Samples forks = Samples.of(
                    7,
                    () -> {
                        checkAndClose.run();
                        Samples.pause(5000);
                    },
                    () -> made.add(box.sibling(box.call("fork_sandbox"))));
            checkAndClose.run();
            table.row(
                    "`fork_sandbox`, pooled, %d MB of files and a %d MB DataFrame".formatted(megabytes, megabytes),
                    forks,
                    target);
        }
    }
}
