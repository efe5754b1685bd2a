package io.codesandbox.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.model.Call;
import io.codesandbox.model.Profile;
import io.codesandbox.model.RunResult;
import io.codesandbox.model.Sizes;
import io.codesandbox.model.TerminationReason;
import io.codesandbox.model.Utf8;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.Supervisor.Exit;
import io.codesandbox.supervisor.SupervisorException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One run of a program. It keeps the output as it comes, so that a result can be given even if the sandbox is lost. */
final class Run implements Supervisor.Output {
    private static final int TIMEOUT_EXIT_CODE = 124;
    private static final int KILLED_EXIT_CODE = 137;
    private static final int LAST_WORDS_LENGTH = 16 * Sizes.KIB;

    private final Sandbox sandbox;
    private final int cap;
    private final long started = System.nanoTime();
    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    private @Nullable Exit exit;

    Run(Sandbox sandbox, SandboxProperties settings) {
        this.sandbox = sandbox;
        this.cap = (int) settings.maxOutputSize().toBytes();
    }

    /** Fails unless every process was seen to be gone afterwards. */
    Exit execute(List<String> argv, Map<String, String> extraVariables, Duration timeout, Call call) {
        Map<String, String> environment = new LinkedHashMap<>(sandbox.environment());
        environment.putAll(extraVariables);
        Exit ended = sandbox.supervisor().run(new Supervisor.Program(argv, environment, timeout, cap), this, call);
        exit = ended;
        if (!ended.clean()) {
            throw new SupervisorException(SupervisorException.Fault.SILENT, "processes outlived the run", null);
        }
        return ended;
    }

    boolean endedCleanly() {
        return exit != null && exit.clean();
    }

    @Override
    public void stdout(ByteBuffer bytes) {
        stdout.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    }

    @Override
    public void stderr(ByteBuffer bytes) {
        stderr.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    }

    /** {@code expired}: whether the session's lifetime, not the run's own timeout, set the deadline that was met. */
    RunResult result(boolean expired) {
        Exit end = requireNonNullElse(
                exit,
                new Exit(
                        Supervisor.Ending.EXITED,
                        KILLED_EXIT_CODE,
                        false,
                        (System.nanoTime() - started) / 1_000_000,
                        stdout.size(),
                        stderr.size()));
        String out = text(stdout, end.stdoutBytes());
        String err = text(stderr, end.stderrBytes());
        String lastWords = end.code() == 0 ? "" : err.substring(Math.max(0, err.length() - LAST_WORDS_LENGTH));
        TerminationReason reason = expired ? TerminationReason.SESSION_EXPIRED : reason(end, lastWords);
        boolean timedOut = reason == TerminationReason.TIMEOUT;
        return new RunResult(
                timedOut ? TIMEOUT_EXIT_CODE : end.code(),
                out,
                err,
                timedOut,
                end.stdoutBytes() > cap,
                end.stderrBytes() > cap,
                end.stdoutBytes(),
                end.stderrBytes(),
                end.durationMs(),
                reason,
                hint(reason, lastWords));
    }

    private @Nullable TerminationReason reason(Exit end, String lastWords) {
        return switch (end.ending()) {
            case TIMEOUT -> TerminationReason.TIMEOUT;
            case OUTPUT_LIMIT -> TerminationReason.OUTPUT_LIMIT_EXCEEDED;
            case OUT_OF_MEMORY -> TerminationReason.OUT_OF_MEMORY;
            case EXITED, CANCELLED ->
                sandbox.profile().language().outOfMemory().matcher(lastWords).find()
                        ? TerminationReason.OUT_OF_MEMORY
                        : null;
        };
    }

    private @Nullable String hint(@Nullable TerminationReason reason, String lastWords) {
        Profile profile = sandbox.profile();
        if (reason == TerminationReason.OUT_OF_MEMORY) {
            return "The sandbox has " + Sizes.words(profile.resources().memoryBytes())
                    + " of memory, and its files count against it.";
        }
        return profile.language().missingModule().matcher(lastWords).find()
                ? "The sandbox is offline, so packages cannot be installed. It has: " + profile.description()
                : null;
    }

    private static String text(ByteArrayOutputStream kept, long printed) {
        byte[] bytes = kept.toByteArray();
        return new String(
                bytes, 0, printed > bytes.length ? Utf8.wholeLength(bytes, bytes.length) : bytes.length, UTF_8);
    }
}
