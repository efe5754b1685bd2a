package io.codesandbox.supervisor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.support.AwakeClock;
import io.codesandbox.support.Threads;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/** Speaks the frame protocol. */
public final class SupervisorClient implements Supervisor {
    static final int PROTOCOL_VERSION = 5;
    private static final int INTERPRETER_SLOTS = 8;
    private static final int STDIN = 0;
    private static final int CODE = 1;
    private static final int OWN_STDIN = 2;
    /** What an interrupt, and killing some processes while keeping others, can add to a run. */
    private static final Duration CLEAN_UP_TIME = Duration.ofSeconds(8);

    private final Channel channel;
    private final Duration patience;
    private final Duration runPatience;
    private final Confinement confinement;
    private final WorkspaceFiles files;
    private final Map<Integer, ByteBuffer> afterCode = new HashMap<>();
    private int runs;

    SupervisorClient(Channel channel, Duration patience, Policy policy) {
        this.channel = channel;
        this.patience = patience;
        this.runPatience = policy.equals(Policy.LOCKED_DOWN) ? patience : patience.plus(CLEAN_UP_TIME);
        this.files = new WorkspaceFilesClient(channel, patience);
        Request hello = new Request(Request.HELLO)
                .number(PROTOCOL_VERSION, 4)
                .number((policy.forgiving() ? 1 : 0) | (policy.background() ? 2 : 0), 1);
        this.confinement = channel.ask(patience, hello, reply -> {
            if (reply.count() != PROTOCOL_VERSION) {
                throw SupervisorException.garbled("another protocol version; run setup again");
            }
            return Confinement.read(reply);
        });
    }

    /** {@code patience}: how long an answer may take, beyond a run's own timeout. */
    public static Connector connector(Duration patience, Policy policy) {
        return (from, to, connection) -> new SupervisorClient(new Channel(from, to, connection), patience, policy);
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
        Mode mode = program.mode();
        sendInput(mode == Mode.FILE || mode.isCommand() ? OWN_STDIN : STDIN, UTF_8.encode(program.stdin()));
        sendInput(CODE, UTF_8.encode(program.code()));
        ByteBuffer following = afterCode.get(program.placement().slot());
        if (following != null && !program.code().isEmpty()) {
            sendInput(CODE, following.duplicate());
        }
        Request request = new Request(Request.RUN)
                .number(number, 4)
                .number(List.of(Mode.values()).indexOf(mode), 1)
                .number(program.timeout().toMillis(), 4)
                .number(program.outputCap(), 4)
                .strings(program.argv())
                .strings(program.environment().entrySet().stream()
                        .map(variable -> variable.getKey() + "=" + variable.getValue())
                        .toList())
                .number(program.placement().slot(), 1)
                .string(program.placement().folder())
                .string(program.placement().searchPath());
        return cancellable(number, request, program.timeout(), call, () -> {
            OutputRelay relay = new OutputRelay(mode, program.outputCap(), output);
            Reply reply = relay.relayFrom(channel);
            Exit exit = reply.end(new Exit(
                    reply.choice(Ending.values()),
                    (int) reply.number(1, 255),
                    reply.flag(),
                    reply.choice(Interpreter.values()),
                    reply.count(),
                    reply.size(),
                    reply.size(),
                    reply.bitNumbers(1, INTERPRETER_SLOTS),
                    reply.bits(Remark.values())));
            relay.requireMatching(exit);
            return exit;
        });
    }

    @Override
    public void followCodeWith(int slot, ByteBuffer bytes) {
        afterCode.put(slot, bytes);
    }

    @Override
    public void feed(ByteBuffer bytes) {
        sendInput(STDIN, bytes);
    }

    private void sendInput(int which, ByteBuffer bytes) {
        channel.tellInChunks(patience, () -> new Request(Request.INPUT).number(which, 1), bytes);
    }

    @Override
    public JobState checkJob(int slot, Duration wait, boolean stop, int outputCap, Output output, CallContext call) {
        int number = ++runs;
        Request request = new Request(Request.CHECK_JOB)
                .number(number, 4)
                .number(slot, 1)
                .number(wait.toMillis(), 4)
                .number(stop ? 1 : 0, 1);
        return cancellable(number, request, wait, call, () -> {
            OutputRelay relay = new OutputRelay(Mode.JOB, outputCap, output);
            Reply reply = relay.relayFrom(channel);
            boolean running = reply.flag();
            return reply.end(new JobState(
                    running,
                    new Exit(
                            reply.choice(Ending.values()),
                            (int) reply.number(1, 255),
                            true,
                            Interpreter.NONE,
                            0,
                            relay.stdoutBytes(),
                            relay.stderrBytes(),
                            Set.of(),
                            reply.bits(Remark.values()))));
        });
    }

    @Override
    public Jobs jobs() {
        return channel.ask(
                runPatience,
                new Request(Request.JOBS),
                reply -> new Jobs(reply.bitNumbers(4, JOB_SLOTS), Duration.ofMillis(reply.count())));
    }

    @Override
    public Set<Integer> liveSlots() {
        return channel.ask(
                runPatience, new Request(Request.INTERPRETERS), reply -> reply.bitNumbers(1, INTERPRETER_SLOTS));
    }

    /** An exchange that may take as long as its timeout, and that the call's cancel cuts short. */
    private <T> T cancellable(int number, Request request, Duration timeout, CallContext call, Supplier<T> replies) {
        return channel.exchange(timeout.plus(runPatience), () -> {
            channel.send(request);
            CountDownLatch ended = new CountDownLatch(1);
            call.onCancel(() -> Threads.start("cancel-run", () -> cancel(number, ended)));
            try {
                return replies.get();
            } finally {
                ended.countDown();
                call.onCancel(() -> {}); // a later cancel has no run to stop
            }
        });
    }

    /** A cancelled run is not left until its own timeout, even if the supervisor has stopped listening. */
    private void cancel(int run, CountDownLatch ended) {
        try {
            channel.tell(patience, new Request(Request.CANCEL).number(run, 4));
            if (!AwakeClock.await(runPatience, ended::await)) {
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
