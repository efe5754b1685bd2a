package io.codesandbox.supervisor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.AwakeClock;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Speaks the frame protocol. */
public final class SupervisorClient implements Supervisor {
    static final int PROTOCOL_VERSION = 3;
    private static final int MAX_PICTURE_BYTES = 5 * Sizes.MIB;
    private static final int STDIN = 0;
    private static final int CODE = 1;
    private static final int CHUNK_SIZE = 64 * Sizes.KIB;
    private static final int MAX_LISTED_PATH = 256 * (WorkspacePath.MAX_DEPTH + 1);
    private static final int PATHS_PER_FRAME = 1000;
    /** A transfer gets one more second for each of these. */
    private static final int SLOWEST_BYTES_PER_SECOND = Sizes.MIB;

    private final Channel channel;
    private final Duration patience;
    private final Confinement confinement;
    private int runs;

    SupervisorClient(Channel channel, Duration patience) {
        this.channel = channel;
        this.patience = patience;
        this.confinement = ask(new Request(Request.HELLO).number(PROTOCOL_VERSION, 4), reply -> {
            if (reply.count() != PROTOCOL_VERSION) {
                throw SupervisorException.garbled("another protocol version; run setup again");
            }
            return Confinement.read(reply);
        });
    }

    /** {@code patience}: how long an answer may take, beyond a run's own timeout. */
    public static Connector connector(Duration patience) {
        return (from, to, connection) -> new SupervisorClient(new Channel(from, to, connection), patience);
    }

    @Override
    public Confinement confinement() {
        return confinement;
    }

    @Override
    public List<Status> stat(List<WorkspacePath> paths) {
        List<Status> statuses = new ArrayList<>();
        for (int from = 0; from < paths.size(); from += PATHS_PER_FRAME) {
            List<WorkspacePath> some = paths.subList(from, Math.min(paths.size(), from + PATHS_PER_FRAME));
            statuses.addAll(ask(
                    new Request(Request.STAT).paths(some),
                    reply -> some.stream()
                            .map(path -> new Status(reply.choice(Kind.values()), reply.size(), (int)
                                    reply.number(4, path.components().size())))
                            .toList()));
        }
        return statuses;
    }

    @Override
    public Listing list(WorkspacePath folder, int depth, int limit) {
        return channel.exchange(patience, () -> {
            channel.send(new Request(Request.LIST)
                    .string(folder.value())
                    .number(depth, 4)
                    .number(limit, 4));
            List<Entry> entries = new ArrayList<>();
            Reply reply = channel.receive();
            long nameChars = 0;
            for (int seen = 0; reply.is(Reply.DATA) && seen < limit; seen++, reply = channel.receive()) {
                Kind kind = reply.choice(Kind.values());
                if (kind != Kind.FILE && kind != Kind.DIRECTORY && kind != Kind.OTHER) {
                    throw SupervisorException.garbled("an entry that does not exist");
                }
                long size = reply.size();
                Entry entry = reply.end(new Entry(reply.string(MAX_LISTED_PATH), kind, size));
                nameChars += entry.path().length();
                if (nameChars <= WorkspacePath.MAX_CHARS_PER_CALL) {
                    entries.add(entry);
                }
            }
            boolean more = reply.expect(Reply.OK).flag();
            return reply.end(new Listing(entries, more || nameChars > WorkspacePath.MAX_CHARS_PER_CALL));
        });
    }

    @Override
    public void read(WorkspacePath file, long offset, long length, Consumer<ByteBuffer> sink) {
        channel.exchange(patience.plusSeconds(length / SLOWEST_BYTES_PER_SECOND), () -> {
            channel.send(new Request(Request.READ)
                    .string(file.value())
                    .number(offset, 8)
                    .number(length, 8));
            for (long left = length; left > 0; ) {
                ByteBuffer bytes = channel.receive().expect(Reply.DATA).bytes(left);
                left -= bytes.remaining();
                sink.accept(bytes);
            }
            return channel.receive().expect(Reply.OK).end(true);
        });
    }

    @Override
    public boolean write(List<Upload> files) {
        try {
            files.forEach(this::stage);
        } catch (SandboxException e) {
            commit(false);
            throw e;
        }
        return commit(true);
    }

    private void stage(Upload file) {
        tell(new Request(Request.STAGE).string(file.path().value()));
        file.content().writeTo(bytes -> tellInChunks(() -> new Request(Request.CHUNK), bytes));
    }

    private boolean commit(boolean keep) {
        return ask(new Request(Request.COMMIT).number(keep ? 1 : 0, 1), Reply::flag);
    }

    private void tellInChunks(Supplier<Request> header, ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            tell(header.get().bytes(bytes, CHUNK_SIZE));
        }
    }

    @Override
    public void delete(List<WorkspacePath> paths) {
        ask(new Request(Request.DELETE).paths(paths), reply -> true);
    }

    @Override
    public void shortenLifetime(Duration remaining) {
        ask(new Request(Request.LIFETIME).number(remaining.toSeconds(), 4), reply -> true);
    }

    @Override
    public Census scan() {
        return ask(new Request(Request.SCAN), reply -> new Census(reply.count(), reply.count()));
    }

    @Override
    public Exit run(Program program, Output output, CallContext call) {
        int number = ++runs;
        tellInChunks(() -> new Request(Request.INPUT).number(STDIN, 1), UTF_8.encode(program.stdin()));
        tellInChunks(() -> new Request(Request.INPUT).number(CODE, 1), UTF_8.encode(program.code()));
        return channel.exchange(program.timeout().plus(patience), () -> {
            channel.send(new Request(Request.RUN)
                    .number(number, 4)
                    .number(wireNumber(program.mode()), 1)
                    .number(program.timeout().toMillis(), 4)
                    .number(program.outputCap(), 4)
                    .strings(program.argv())
                    .strings(program.environment().entrySet().stream()
                            .map(variable -> variable.getKey() + "=" + variable.getValue())
                            .toList()));
            CountDownLatch ended = new CountDownLatch(1);
            call.onCancel(() -> Threads.start("cancel-run", () -> cancel(number, ended)));
            try {
                return relay(program.outputCap(), output);
            } finally {
                ended.countDown();
            }
        });
    }

    private static int wireNumber(Mode mode) {
        return List.of(Mode.values()).indexOf(mode);
    }

    private Exit relay(int cap, Output output) {
        long stdout = 0;
        long stderr = 0;
        long pictures = 0;
        while (true) {
            Reply reply = channel.receive();
            if (reply.is(Reply.STDOUT)) {
                ByteBuffer bytes = reply.bytes(cap - stdout);
                stdout += bytes.remaining();
                output.stdout(bytes);
            } else if (reply.is(Reply.STDERR)) {
                ByteBuffer bytes = reply.bytes(cap - stderr);
                stderr += bytes.remaining();
                output.stderr(bytes);
            } else if (reply.is(Reply.PICTURES)) {
                ByteBuffer bytes = reply.bytes(MAX_PICTURE_BYTES - pictures);
                pictures += bytes.remaining();
                output.pictures(bytes);
            } else {
                reply.expect(Reply.OK);
                Exit exit = reply.end(new Exit(
                        reply.choice(Ending.values()),
                        (int) reply.number(1, 255),
                        reply.flag(),
                        reply.choice(Interpreter.values()),
                        reply.count(),
                        reply.size(),
                        reply.size()));
                if (Math.min(exit.stdoutBytes(), cap) != stdout || Math.min(exit.stderrBytes(), cap) != stderr) {
                    throw SupervisorException.garbled("byte counts that do not match the output");
                }
                return exit;
            }
        }
    }

    /** A cancelled run is not left until its own timeout, even if the supervisor has stopped listening. */
    private void cancel(int run, CountDownLatch ended) {
        try {
            tell(new Request(Request.CANCEL).number(run, 4));
            if (!AwakeClock.await(patience, ended::await)) {
                close();
            }
        } catch (SupervisorException | InterruptedException e) {
            close();
        }
    }

    @Override
    public void close() {
        channel.close();
    }

    private void tell(Request request) {
        channel.exchange(patience, () -> {
            channel.send(request);
            return true;
        });
    }

    private <T> T ask(Request request, Function<Reply, T> decoder) {
        return channel.exchange(patience, () -> {
            channel.send(request);
            Reply reply = channel.receive().expect(Reply.OK);
            return reply.end(decoder.apply(reply));
        });
    }
}
