package io.codesandbox.supervisor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.support.AwakeClock;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Speaks the frame protocol. */
public final class SupervisorClient implements Supervisor {
    static final int PROTOCOL_VERSION = 3;
    private static final int MAX_PICTURE_BYTES = 5 * Sizes.MIB;
    private static final int STDIN = 0;
    private static final int CODE = 1;

    private final Channel channel;
    private final Duration patience;
    private final Confinement confinement;
    private final WorkspaceFiles files;
    private int runs;

    SupervisorClient(Channel channel, Duration patience) {
        this.channel = channel;
        this.patience = patience;
        this.files = new WorkspaceFilesClient(channel, patience);
        this.confinement = channel.ask(patience, new Request(Request.HELLO).number(PROTOCOL_VERSION, 4), reply -> {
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
    public WorkspaceFiles files() {
        return files;
    }

    @Override
    public void shortenLifetime(Duration remaining) {
        channel.ask(patience, new Request(Request.LIFETIME).number(remaining.toSeconds(), 4), reply -> true);
    }

    @Override
    public Exit run(Program program, Output output, CallContext call) {
        int number = ++runs;
        channel.tellInChunks(
                patience, () -> new Request(Request.INPUT).number(STDIN, 1), UTF_8.encode(program.stdin()));
        channel.tellInChunks(patience, () -> new Request(Request.INPUT).number(CODE, 1), UTF_8.encode(program.code()));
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
            channel.tell(patience, new Request(Request.CANCEL).number(run, 4));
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
}
