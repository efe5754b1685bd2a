package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.kept.HeldFolder;
import io.codesandbox.kept.KeptFolder;
import io.codesandbox.model.SessionId;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.KeptServers;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** The benchmark's rows for kept sessions: a resume, what saving costs a cell, and what a save writes. */
final class KeptMeasures {
    private static final String TOOLBOX = "toolbox-offline";
    /** With a third as many, the ratio of the p99s varies by a quarter from run to run. */
    private static final int BURSTS = 120;

    private static final int PAUSE_STEPS = 40;
    private static final int CELLS_PER_BURST = 25;

    private final BenchmarkTable table;
    private final KeptServers servers = KeptServers.of(
            TestEngine.DOCKER,
            "--spring.profiles.active=agent",
            "--code-sandbox.import-project=false",
            "--code-sandbox.pool-size=0");

    KeptMeasures(BenchmarkTable table) {
        this.table = table;
    }

    void measure() {
        DockerRun.Turns usual = resumes(100);
        table.row("Resuming 100 MB of files and a 100 MB DataFrame, pooled", usual.ours(), usual.dockerRun(), 3);
        table.row(
                "Resuming 1 GB of files and a 1 GB DataFrame, pooled",
                resumes(1000).ours(),
                "With 100 MB",
                usual.ours(),
                12);
        cells("A cell in a kept session", "x = 0");
        cells("The same with a 100 MB DataFrame", "x = 0\n" + frame(100));
    }

    private static String frame(int megabytes) {
        return "import numpy, pandas; frame = pandas.DataFrame(numpy.random.rand(%d, 10))"
                .formatted(megabytes * 12_500);
    }

    private DockerRun.Turns resumes(int megabytes) {
        try (Server server = servers.start("--code-sandbox.pool-size=1")) {
            Box box = KeptServers.create(server, TOOLBOX);
            stdout(box.sh("for n in $(seq %d); do head -c 100000 /dev/urandom > $n; done".formatted(megabytes * 10)));
            String sum = stdout(box.python(frame(megabytes) + "\nprint(frame.iloc[-1, 9])"));
            servers.awaitSaved(box);
            long before = servers.folder(box).bytes();
            stdout(box.python("open('1', 'a').write('one line\\n'); edited = True"));
            servers.awaitSaved(box);
            table.note(String.format(
                    Locale.ROOT,
                    "A save after a one-line edit and a new variable, beside %1$d MB of files and a %1$d MB DataFrame, writes %2$.3f MB (target 1)",
                    megabytes,
                    (servers.folder(box).bytes() - before) / 1e6));

            // Each sample resumes a copy, since a server lets go of a session only when that ends.
            Deque<Box> copies = new ArrayDeque<>();
            Runnable prepare = () -> {
                Stream.ofNullable(copies.poll()).forEach(Box::close);
                copies.add(new Box(server, copyOf(servers.folder(box)).value(), ""));
                Samples.pause(6000);
            };
            Runnable resume = () -> assertThat(stdout(copies.getFirst().python("print(frame.iloc[-1, 9])")))
                    .isEqualTo(sum);
            DockerRun.Turns resumes = DockerRun.inTurnsWith(5, prepare, resume);
            copies.forEach(Box::close);
            box.close();
            return resumes;
        }
    }

    private SessionId copyOf(KeptFolder folder) {
        SessionId id = SessionId.random();
        try (HeldFolder held = servers.store().create(id, folder.about().orElseThrow(), Instant.now())) {
            FileSystemUtils.copyRecursively(folder.saves(), held.folder().saves());
            held.startCounting(folder.callCount().orElseThrow().calls(), Instant.now());
            return id;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The pauses before the bursts run from 0.9 to 1.7 s, so that first cells arrive before, during and after a save. */
    private void cells(String name, String setUp) {
        try (Server keeping = servers.start();
                Server plain = servers.start("--code-sandbox.keep-sessions=0");
                Box kept = KeptServers.create(keeping, TOOLBOX);
                Box unkept = KeptServers.create(plain, TOOLBOX)) {
            List<List<Double>> all = List.of(new ArrayList<>(), new ArrayList<>());
            List<List<Double>> firsts = List.of(new ArrayList<>(), new ArrayList<>());
            List<Box> boxes = List.of(kept, unkept);
            for (Box box : boxes) {
                stdout(box.python(setUp));
                Samples.of(500, () -> stdout(box.python("x += 1")));
            }
            for (int burst = 0; burst < BURSTS; burst++) {
                for (int side = 0; side < 2; side++) {
                    Box box = boxes.get(side);
                    Runnable cell = () -> stdout(box.python("x += 1"));
                    cell.run();
                    Samples.pause(900 + 20L * (burst % PAUSE_STEPS));
                    List<Double> first = Samples.of(1, cell).values();
                    firsts.get(side).addAll(first);
                    all.get(side).addAll(first);
                    all.get(side).addAll(Samples.of(CELLS_PER_BURST - 1, cell).values());
                    if (box.equals(kept)) {
                        servers.awaitSaved(kept); // or it would slow the other side
                    }
                }
            }
            Samples ours = sorted(all.get(0));
            Samples baseline = sorted(all.get(1));
            table.row(name, ours, "`keep-sessions: 0`", baseline, 1.2);
            table.note(String.format(
                    Locale.ROOT,
                    "%s: p99 is %.2f times that with `keep-sessions: 0` (target 1.2). The first cell after a pause takes %.1f ms against %.1f, and at worst %.1f against %.1f",
                    name,
                    ours.p99() / baseline.p99(),
                    sorted(firsts.get(0)).median(),
                    sorted(firsts.get(1)).median(),
                    sorted(firsts.get(0)).p99(),
                    sorted(firsts.get(1)).p99()));
        }
    }

    private static Samples sorted(List<Double> values) {
        return new Samples(values.stream().sorted().toList());
    }
}
