package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.Shell;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** The benchmark's rows for the project sandbox: a command after one edit, and how that grows with the project. */
final class ProjectMeasures {
    private static final int SAMPLES = 41;

    private record Figures(
            Samples firstCall,
            Samples dockerRun,
            Samples firstCopy,
            Samples afterEdit,
            Samples gitStatus,
            long heapKilobytes) {}

    private final BenchmarkTable table;
    private final Path top;

    ProjectMeasures(BenchmarkTable table, Path top) {
        this.table = table;
        this.top = top;
    }

    void measure() throws IOException {
        Figures small = measure(10_000);
        Figures large = measure(100_000);
        table.row(
                "A command after one edit, in a project of 10,000 files",
                small.afterEdit(),
                "`git status`",
                small.gitStatus(),
                1.5);
        table.row(
                "The first command in that project, 6 s after the handshake", small.firstCall(), small.dockerRun(), 1);
        table.row(
                "A command after one edit, with 100,000 files",
                large.afterEdit(),
                "With 10,000",
                small.afterEdit(),
                12);
        table.row(
                "The first command in a project of 100,000 files, which gets no spare",
                large.firstCall(),
                "With 10,000 and no spare",
                small.firstCopy(),
                12);
        table.note(String.format(
                Locale.ROOT,
                "Heap that the project sandbox holds: %.1f MB with 10,000 files and %.1f MB with 100,000, which is %.1f times as much (target 12)",
                small.heapKilobytes() / 1e3,
                large.heapKilobytes() / 1e3,
                (double) large.heapKilobytes() / small.heapKilobytes()));
    }

    private Figures measure(int files) throws IOException {
        Path project = top.resolve("project" + files);
        for (int i = 0; i < files; i++) {
            Files.writeString(
                    Files.createDirectories(project.resolve("src/" + i / 1000 + "/" + i / 20))
                            .resolve(i + ".py"),
                    ("value = " + i + "\n").repeat(60));
        }
        Shell.in(project, "git init -q; git add .; git -c gc.auto=0 commit -qm start; git gc -q; sleep 1; git status");
        Samples dockerRun = DockerRun.time();
        Samples firstCall = Samples.joined(IntStream.range(0, 3).mapToObj(n -> firstCommand(project)));
        try (Server server = AgentServers.inProject(project, TestEngine.scratch(), "--code-sandbox.pool-size=0")) {
            server.open("toolbox-offline").close();
            long emptyHeap = heapKilobytes(server);
            Box box = new Box(server, "project", "");
            Samples firstCopy = Samples.of(1, () -> stdout(box.sh("true")));
            AtomicInteger edits = new AtomicInteger();
            Runnable edit = () -> {
                Shell.in(project, "echo " + edits.incrementAndGet() + " > src/0/0/new; mv src/0/0/new src/0/0/0.py");
                Samples.pause(50);
            };
            Runnable command =
                    () -> assertThat(stdout(box.sh("cat src/0/0/0.py"))).isEqualTo(edits + "\n");
            Samples.of(10, edit, command);
            Samples afterEdit = Samples.of(SAMPLES, edit, command);
            Samples gitStatus = Samples.of(
                    SAMPLES,
                    edit,
                    () -> assertThat(Command.run("git", "-C", project.toString(), "status", "--short")
                                    .succeeded())
                            .isEqualTo(" M src/0/0/0.py\n"));
            return new Figures(
                    firstCall, dockerRun, firstCopy, afterEdit, gitStatus, heapKilobytes(server) - emptyHeap);
        }
    }

    private static Samples firstCommand(Path project) {
        try (Server server = AgentServers.asInstalled(project)) {
            Box box = new Box(server, "project", "");
            return Samples.of(1, () -> Samples.pause(6000), () -> stdout(box.sh("true")));
        }
    }

    /** What is still reachable, as a class histogram's last line gives it. */
    private static long heapKilobytes(Server server) {
        String histogram = Command.run(
                        Path.of(TestEngine.JAVA).resolveSibling("jcmd").toString(),
                        Long.toString(server.process().pid()),
                        "GC.class_histogram")
                .succeeded()
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / 1000;
    }
}
