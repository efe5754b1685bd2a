package io.codesandbox.supervisor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.model.Background;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.Supervisor.Ending;
import io.codesandbox.supervisor.Supervisor.Interpreter;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.testing.Damage;
import io.codesandbox.testing.Fuzzing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/**
 * Whatever a supervisor sends, the client either closes the connection with a {@link SupervisorException}, or returns a
 * value that keeps the request's bounds and, encoded again, is exactly what was sent. Replies are made up a little beyond
 * those bounds, and then damaged.
 */
@AddLifecycleHook(Fuzzing.class)
class RepliesFuzzTest {
    private static final WorkspacePath PATH = WorkspacePath.of("a/b", "path");
    private static final int HEADER = 5;
    private static final int LIMIT = 4;
    private static final int CAP = 12;
    private static final List<Kind> LISTED = List.of(Kind.FILE, Kind.DIRECTORY, Kind.OTHER);

    /** A stream of replies. They are framed as requests are. */
    private static final class Frames {
        private final List<byte[]> all = new ArrayList<>();
        private boolean exact = true;

        void add(Request frame) {
            all.add(frame.encode());
        }

        /** Makes one frame a byte longer or shorter, with a header that says so. */
        void resizeOne(Random random) {
            int index = random.nextInt(all.size());
            int size = all.get(index).length - HEADER;
            size += size > 0 && random.nextBoolean() ? -1 : 1;
            all.set(
                    index,
                    ByteBuffer.wrap(Arrays.copyOf(all.get(index), HEADER + size))
                            .putInt(size)
                            .array());
        }

        byte[] bytes() {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            all.forEach(bytes::writeBytes);
            return bytes.toByteArray();
        }

        int add(int type, ByteBuffer payload) {
            int size = payload.remaining();
            add(new Request(type).bytes(payload, size));
            return size;
        }
    }

    /** Makes one call, checks its value's bounds, and encodes that value. */
    private interface Exchange {
        void run(Supervisor supervisor, Frames heard);
    }

    @Provide
    Arbitrary<List<Damage>> damage() {
        return Damage.some();
    }

    private static void check(
            Random random, Consumer<Frames> replies, boolean valid, List<Damage> damage, Exchange exchange) {
        Frames made =
                greeting(new Confinement(random.nextLong() >>> 1, 0, 1000, 128, Set.of(Confinement.Safeguard.SIGNALS)));
        replies.accept(made);
        boolean resized = random.nextInt(4) == 0;
        if (resized) {
            made.resizeOne(random);
        }
        byte[] sent = Damage.done(damage, made.bytes());
        AtomicBoolean closed = new AtomicBoolean();
        Frames heard;
        Supervisor supervisor = null;
        try {
            supervisor = SupervisorClient.connector(Background.HANG, Supervisor.Policy.LOCKED_DOWN)
                    .connect(new ByteArrayInputStream(sent), OutputStream.nullOutputStream(), () -> closed.set(true));
            heard = greeting(supervisor.confinement());
            exchange.run(supervisor, heard);
        } catch (SupervisorException refusal) {
            assertThat(valid && !resized && damage.isEmpty())
                    .as("a valid reply was refused")
                    .isFalse();
            assertThat(closed).isTrue();
            if (supervisor != null) {
                assertThatThrownBy(supervisor.files()::scan).isInstanceOf(SupervisorException.class);
            }
            return;
        }
        assertThat(closed).isFalse();
        if (heard.exact) {
            assertThat(sent).startsWith(heard.bytes());
        }
    }

    private static Frames greeting(Confinement found) {
        int safeguards = found.safeguards().stream()
                .mapToInt(one -> 1 << wire(Confinement.Safeguard.values(), one))
                .sum();
        Frames frames = new Frames();
        frames.add(new Request(Reply.OK)
                .number(SupervisorClient.PROTOCOL_VERSION, 4)
                .number(found.memoryBytes(), 8)
                .number(found.swapBytes(), 8)
                .number(found.milliCpus(), 8)
                .number(found.processes(), 8)
                .number(safeguards, 1));
        return frames;
    }

    private static <T> int wire(T[] values, T value) {
        return List.of(values).indexOf(value);
    }

    private static ByteBuffer noise(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    @Property(seed = "1", tries = 3000)
    void statuses(@ForAll Random random, @ForAll("damage") List<Damage> damage) {
        int existing = random.nextInt(4);
        Request made = new Request(Reply.OK);
        for (int i = 0; i < 2; i++) {
            made.number(random.nextInt(6), 1).number(random.nextLong() >>> 1, 8).number(existing, 4);
        }
        check(random, frames -> frames.add(made), existing <= 2, damage, (supervisor, heard) -> {
            Request frame = new Request(Reply.OK);
            assertThat(supervisor.files().stat(List.of(PATH, PATH))).hasSize(2).allSatisfy(status -> {
                assertThat(status.size()).isNotNegative();
                assertThat(status.existing()).isBetween(0, 2);
                frame.number(wire(Kind.values(), status.kind()), 1)
                        .number(status.size(), 8)
                        .number(status.existing(), 4);
            });
            heard.add(frame);
        });
    }

    @Property(seed = "2", tries = 3000)
    void listings(@ForAll Random random, @ForAll("damage") List<Damage> damage) {
        int count = random.nextInt(LIMIT + 2);
        Consumer<Frames> replies = frames -> {
            for (int i = 0; i < count; i++) {
                frames.add(entry(LISTED.get(random.nextInt(3)), random.nextInt(9), "é/x".repeat(random.nextInt(3))));
            }
            frames.add(new Request(Reply.OK).number(random.nextInt(2), 1));
        };
        check(random, replies, count <= LIMIT, damage, (supervisor, heard) -> {
            WorkspaceFiles.Listing listing = supervisor.files().list(PATH, 5, LIMIT, List.of());
            assertThat(listing.entries()).hasSizeLessThanOrEqualTo(LIMIT).allSatisfy(entry -> {
                assertThat(entry.kind()).isIn(LISTED);
                assertThat(entry.size()).isNotNegative();
                heard.exact &= !entry.path().contains("\uFFFD");
                heard.add(entry(entry.kind(), entry.size(), entry.path()));
            });
            heard.add(new Request(Reply.OK).number(listing.truncated() ? 1 : 0, 1));
        });
    }

    private static Request entry(Kind kind, long size, String path) {
        return new Request(Reply.DATA)
                .number(wire(Kind.values(), kind), 1)
                .number(size, 8)
                .string(path);
    }

    @Property(seed = "3", tries = 3000)
    void fileContents(@ForAll Random random, @ForAll("damage") List<Damage> damage) {
        int size = CAP - 1 + random.nextInt(3);
        Consumer<Frames> replies = frames -> {
            for (int left = size; left > 0; ) {
                left -= frames.add(Reply.DATA, noise(random, 1 + random.nextInt(left)));
            }
            frames.add(new Request(Reply.OK).number(1, 1).number(CAP, 8));
        };
        check(random, replies, size == CAP, damage, (supervisor, heard) -> {
            int[] total = {0};
            WorkspaceFiles.Found found = supervisor.files().read(PATH, 0, CAP, bytes -> {
                total[0] += heard.add(Reply.DATA, bytes);
                assertThat(total[0]).isLessThanOrEqualTo(CAP);
            });
            if (found.kind() == Kind.FILE) {
                assertThat(total[0]).isEqualTo(Math.min(CAP, found.size()));
            }
            heard.add(new Request(Reply.OK)
                    .number(wire(Kind.values(), found.kind()), 1)
                    .number(found.size(), 8));
        });
    }

    @Property(seed = "4", tries = 3000)
    void shortAnswers(@ForAll Random random, @ForAll("damage") List<Damage> damage) {
        Consumer<Frames> replies = frames -> {
            frames.add(new Request(Reply.OK).number(random.nextInt(2), 1));
            frames.add(new Request(Reply.OK).number(random.nextInt(9), 4).number(random.nextInt() >>> 1, 4));
            frames.add(new Request(Reply.OK).number(random.nextInt(7), 1));
            frames.add(new Request(Reply.OK));
        };
        check(random, replies, true, damage, (supervisor, heard) -> {
            supervisor
                    .files()
                    .stage(List.of(WorkspaceFiles.Upload.file(
                            PATH, WorkspaceFiles.Staged.FILE, sink -> sink.accept(UTF_8.encode("x")))));
            WorkspaceFiles.Outcome outcome = supervisor.files().commit(true);
            heard.add(new Request(Reply.OK).number(wire(WorkspaceFiles.Outcome.values(), outcome), 1));
            WorkspaceFiles.Census census = supervisor.files().scan();
            assertThat(Math.min(census.entries(), census.others())).isNotNegative();
            heard.add(new Request(Reply.OK).number(census.entries(), 4).number(census.others(), 4));
            Kind deleted = supervisor.files().delete(List.of(PATH)).get(0);
            heard.add(new Request(Reply.OK).number(wire(Kind.values(), deleted), 1));
            supervisor.shortenLifetime(Duration.ZERO);
            heard.add(new Request(Reply.OK));
        });
    }

    @Property(seed = "5", tries = 6000)
    void runs(@ForAll Random random, @ForAll("damage") List<Damage> damage) {
        Frames output = new Frames();
        long[] sizes = new long[3];
        for (int chunks = random.nextInt(6); chunks > 0; chunks--) {
            int stream = random.nextInt(3);
            sizes[stream] += output.add(Reply.STDOUT + stream, noise(random, 1 + random.nextInt(CAP)));
        }
        Supervisor.Exit made = new Supervisor.Exit(
                List.of(Ending.values()).get(random.nextInt(5)),
                random.nextInt(256),
                random.nextBoolean(),
                List.of(Interpreter.values()).get(random.nextInt(3)),
                random.nextInt(1000),
                sizes[0] < CAP ? sizes[0] : sizes[0] + random.nextInt(3),
                sizes[1],
                Set.of(random.nextInt(4)),
                Set.of(List.of(Supervisor.Remark.values()).get(random.nextInt(2))));
        Consumer<Frames> replies = frames -> {
            frames.all.addAll(output.all);
            frames.add(exit(made));
        };
        check(random, replies, Math.max(sizes[0], sizes[1]) <= CAP, damage, (supervisor, heard) -> {
            Relayed relayed = new Relayed(heard);
            Supervisor.Exit exit = supervisor.run(
                    new Supervisor.Program(
                            Supervisor.Mode.CELL,
                            List.of("n"),
                            Map.of(),
                            "",
                            "",
                            Background.HANG,
                            CAP,
                            Supervisor.Placement.inSlot(0)),
                    relayed,
                    new CallContext());
            assertThat(Math.min(exit.stdoutBytes(), CAP)).isEqualTo(relayed.stdout);
            assertThat(Math.min(exit.stderrBytes(), CAP)).isEqualTo(relayed.stderr);
            assertThat(exit.durationMs()).isNotNegative();
            heard.add(exit(exit));
        });
    }

    private static Request exit(Supervisor.Exit exit) {
        return new Request(Reply.OK)
                .number(wire(Ending.values(), exit.ending()), 1)
                .number(exit.code(), 1)
                .number(exit.clean() ? 1 : 0, 1)
                .number(wire(Interpreter.values(), exit.interpreter()), 1)
                .number(exit.durationMs(), 4)
                .number(exit.stdoutBytes(), 8)
                .number(exit.stderrBytes(), 8)
                .number(exit.liveSlots().stream().mapToInt(slot -> 1 << slot).sum(), 1)
                .number(
                        exit.remarks().stream()
                                .mapToInt(one -> 1 << wire(Supervisor.Remark.values(), one))
                                .sum(),
                        1);
    }

    private static final class Relayed implements Supervisor.Output {
        private final Frames heard;
        private int stdout;
        private int stderr;

        Relayed(Frames heard) {
            this.heard = heard;
        }

        @Override
        public void stdout(ByteBuffer bytes) {
            stdout += heard.add(Reply.STDOUT, bytes);
            assertThat(stdout).isLessThanOrEqualTo(CAP);
        }

        @Override
        public void stderr(ByteBuffer bytes) {
            stderr += heard.add(Reply.STDERR, bytes);
            assertThat(stderr).isLessThanOrEqualTo(CAP);
        }

        @Override
        public void pictures(ByteBuffer bytes) {
            heard.add(Reply.PICTURES, bytes);
        }
    }
}
