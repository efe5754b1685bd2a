package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.nio.file.Path;
import java.util.ArrayDeque;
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

    /** {@code empty}: a folder that no repository holds. */
    void measure(Path empty) {
        idleOutsideGit(empty);
        firstPandasRuns("The first pandas run, 6 s after the handshake", 7, 6000, 1, 0.25);
        table.note("A first chart with `scipy.stats`, 6 s after the handshake: %.0f ms."
                .formatted(firstCalls(3, 6000, CHART, 1).median()));
        firstPandasRuns("A pandas run sent straight after the handshake", 5, 0, 1, 2.5);
        firstPandasRuns("The first batch of four pandas runs, 6 s after the handshake", 5, 6000, 4, 1.5);
        table.row(
                "A batch of forty pandas runs, with no spares", coldBatches(40), "A batch of four", coldBatches(4), 12);
        besideALongRun();
        bursts();
        inASession();
        forks(100, 3);
        forks(10, 3);
    }

    private static Server asInstalled(String... flags) {
        return AgentServers.asInstalled(TestEngine.scratch(), flags);
    }

    private void firstPandasRuns(String name, int samples, long pause, int atOnce, double target) {
        Samples dockerRun = DockerRun.time();
        table.row(name, firstCalls(samples, pause, Benchmark.PANDAS, atOnce), dockerRun, target);
    }

    /** Each sample has a new server. */
    private static Samples firstCalls(int samples, long pause, String code, int atOnce) {
        return Samples.joined(IntStream.range(0, samples).mapToObj(n -> {
            try (Server server = asInstalled()) {
                return Samples.of(1, () -> Samples.pause(pause), () -> runAtOnce(server, code, atOnce));
            }
        }));
    }

    /** Spares would serve all of a small batch and little of a large one, which says nothing about growth. */
    private static Samples coldBatches(int calls) {
        try (Server server = asInstalled("--code-sandbox.pool-size=0")) {
            return Samples.of(3, () -> Samples.pause(4000), () -> runAtOnce(server, Benchmark.PANDAS, calls));
        }
    }

    private static void runAtOnce(Server server, String code, int calls) {
        IntStream.range(0, calls)
                .mapToObj(n -> server.start("run_python_code", "code", code))
                .toList()
                .forEach(call -> assertThat(stdout(server.payload(call))).isEqualTo("3\n"));
    }

    private void besideALongRun() {
        Samples dockerRun = DockerRun.time();
        try (Server server = asInstalled()) {
            String session =
                    server.call("create_sandbox").required("session_id").asString();
            var unused =
                    server.start("run_command", "session_id", session, "command", "sleep 90", "timeout_seconds", 100);
            table.row(
                    "A pandas run while another session is in a long run",
                    Samples.of(7, () -> Samples.pause(8000), () -> runAtOnce(server, Benchmark.PANDAS, 1)),
                    dockerRun,
                    0.25);
        }
    }

    private void idleOutsideGit(Path folder) {
        try (Server server = AgentServers.asInstalled(folder)) {
            Samples.pause(8000);
            table.note("Idle under `agent`, outside git: the server %d MB (target 140)."
                    .formatted(BenchmarkTable.residentMegabytes(server)));
        }
    }

    private void bursts() {
        Samples dockerRun = DockerRun.time();
        try (Server server = asInstalled()) {
            Samples.pause(8000);
            table.note("Idle under `agent`, in a repository: the server %d MB, and the spares %s."
                    .formatted(BenchmarkTable.residentMegabytes(server), sparesMemory()));
            Runnable batch = () -> runAtOnce(server, Benchmark.PANDAS, 4);
            batch.run();
            table.row(
                    "Four pandas runs at once, after such a batch",
                    Samples.of(5, () -> Samples.pause(10_000), batch),
                    dockerRun,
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
        Samples dockerRun = DockerRun.time();
        try (Server server = new Server(DOCKER, "--spring.profiles.active=agent");
                Box box = server.open("toolbox-offline")) {
            table.row(
                    "`run_command` of `echo`",
                    Samples.of(200, () -> assertThat(stdout(box.sh("echo 1"))).isEqualTo("1\n")),
                    dockerRun,
                    0.03);
            stdout(box.python(
                    "import os; os.system('mkdir node_modules && cd node_modules && seq 30000 | xargs touch')"));
            table.row(
                    "A cell beside 30,000 files in `node_modules`",
                    Samples.of(200, () -> assertThat(stdout(box.python("1"))).isEqualTo("1\n")),
                    dockerRun,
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
            DockerRun.Turns forks = DockerRun.inTurnsWith(
                    7,
                    () -> {
                        checkAndClose.run();
                        Samples.pause(5000);
                    },
                    () -> made.add(box.sibling(box.call("fork_sandbox"))));
            checkAndClose.run();
            table.row(
                    "`fork_sandbox`, pooled, %d MB of files and a %d MB DataFrame".formatted(megabytes, megabytes),
                    forks.ours(),
                    forks.dockerRun(),
                    target);
        }
    }
}
