package io.codesandbox.sandbox.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.Language;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.support.Json;
import io.codesandbox.support.Sizes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Has Python's live interpreter write its variables for a kept session, or read them again. The drivers' keeping.py is the other end. */
public final class KeptVariables {
    /** A variable whose loading ends the interpreter is left out of the next attempt. */
    private static final int MAX_ATTEMPTS = 4;
    /** Room for the cells' text and the names, beside the variables. */
    private static final long PLAN_BYTES = 16L * Sizes.MIB;

    private static final int MAX_LINE_BYTES = 256 * Sizes.KIB;

    private static final int SAVED_BESIDE_THREADS = 2;
    private static final int NEEDS_SALVAGE = 3;

    /** The bytes that were saved. */
    public interface Source {
        void writeTo(Consumer<ByteBuffer> sink) throws IOException;
    }

    private record Report(
            @Nullable List<String> leftOut,
            @Nullable Integer unnamed,
            @Nullable Boolean folderMissing) {}

    /** Keeps only the last whole line. */
    private static final class LastLine implements Consumer<ByteBuffer> {
        private final ByteArrayOutputStream unfinished = new ByteArrayOutputStream();
        private String text = "";

        @Override
        public void accept(ByteBuffer bytes) {
            while (bytes.hasRemaining()) {
                byte next = bytes.get();
                if (next == '\n') {
                    text = unfinished.toString(UTF_8);
                    unfinished.reset();
                } else if (unfinished.size() < MAX_LINE_BYTES) {
                    unfinished.write(next);
                }
            }
        }
    }

    private final Sandbox sandbox;
    private final Duration timeout;
    private final CallContext call;
    private CellVariables variables;
    private long received;
    private boolean hasThreads;

    public KeptVariables(Sandbox sandbox, CellVariables variables, Duration timeout, CallContext call) {
        this.sandbox = sandbox;
        this.variables = variables;
        this.timeout = timeout;
        this.call = call;
    }

    /** How they stand after what this object has done. */
    public CellVariables variables() {
        return variables;
    }

    /** The largest stream. */
    public long mostBytes() {
        return budget() + PLAN_BYTES;
    }

    /** As in a fork, the variables may take a quarter of the memory. */
    private long budget() {
        return sandbox.profile().resources().memoryBytes() / 4;
    }

    /** Returns whether the sink, which must not throw, got the whole stream. Of {@code knownPieces} it gets only the digests. */
    public boolean save(Set<String> knownPieces, Consumer<ByteBuffer> sink) {
        long memory = sandbox.profile().resources().memoryBytes();
        long most = mostBytes();
        Invocation saving =
                Invocation.save(sandbox, "\0save " + budget() + " " + memory + " " + String.join(" ", knownPieces));
        Supervisor.Exit exit = run(saving, bytes -> {
            received += bytes.remaining();
            if (received <= most && !call.isCancelled()) {
                sink.accept(bytes);
            }
        });
        variables = variables.after(saving, exit, false);
        hasThreads = exit.code() == SAVED_BESIDE_THREADS;
        return exit.ending() == Supervisor.Ending.EXITED
                && (exit.code() == 0 || hasThreads)
                && exit.interpreter() == Supervisor.Interpreter.SAME
                && received <= most
                && !call.isCancelled();
    }

    /** Whether the interpreter had other threads when it was saved. */
    public boolean hasThreads() {
        return hasThreads;
    }

    /** Empty if none could be loaded. If the source throws, the sandbox's input is cleared. */
    public Optional<VariableTransfer.Gaps> load(Source source) throws IOException {
        List<Integer> unwanted = new ArrayList<>();
        boolean salvaging = false;
        while (unwanted.size() < MAX_ATTEMPTS) {
            feed(source);
            LastLine last = new LastLine();
            Supervisor.Exit exit = run(service("load(" + unwanted + ", " + (salvaging ? "True" : "False") + ")"), last);
            call.throwIfCancelled();
            if (succeeded(exit)) {
                variables = variables.restored(Language.PYTHON);
                return gaps(last.text);
            }
            if (!salvaging && exit.code() == NEEDS_SALVAGE) {
                salvaging = true;
                continue;
            }
            if (!last.text.matches("[0-9]{1,9}") || unwanted.contains(Integer.valueOf(last.text))) {
                break;
            }
            unwanted.add(Integer.valueOf(last.text));
        }
        variables = variables.withOnly(sandbox.supervisor().liveSlots());
        return Optional.empty();
    }

    private void feed(Source source) throws IOException {
        try {
            source.writeTo(sandbox.supervisor()::feed);
        } catch (IOException e) {
            run(Invocation.service(sandbox, Language.PYTHON, ""), bytes -> {});
            throw e;
        }
    }

    /** The names of all that a stream holds, from its first line. */
    public static VariableTransfer.Gaps namesIn(byte[] start) {
        return new String(start, UTF_8)
                .lines()
                .findFirst()
                .flatMap(KeptVariables::gaps)
                .orElse(VariableTransfer.Gaps.NONE);
    }

    private static Optional<VariableTransfer.Gaps> gaps(String line) {
        try {
            return Optional.ofNullable(Json.RECORDS.readValue(line, Report.class))
                    .map(report -> new VariableTransfer.Gaps(
                            requireNonNullElse(report.leftOut(), List.of()),
                            requireNonNullElse(report.unnamed(), 0),
                            requireNonNullElse(report.folderMissing(), false)));
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private Invocation service(String function) {
        return Invocation.service(
                sandbox,
                Language.PYTHON,
                "from _code_sandbox.imports.own import own_module; own_module('_code_sandbox.fork.keeping')."
                        + function);
    }

    private Supervisor.Exit run(Invocation code, Consumer<ByteBuffer> sink) {
        Supervisor.Exit exit = sandbox.supervisor()
                .run(code.program("", timeout, Sizes.KIB), new VariableTransfer.ResultStream(sink), call);
        exit.requireClean();
        return exit;
    }

    private static boolean succeeded(Supervisor.Exit exit) {
        return exit.ending() == Supervisor.Ending.EXITED
                && exit.code() == 0
                && exit.interpreter() != Supervisor.Interpreter.NONE;
    }
}
