package io.codesandbox.model;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.result.RunResult;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A failure to tell the client about. The message goes to the model as it is, so it names a field or a limit and what
 * to do next, and never holds submitted content, an ID, a host path or the engine's own words. Those go in the cause.
 */
public final class SandboxException extends RuntimeException {
    /** A setting that a call ran into, and its value in words. */
    public record Limit(String setting, String value) {
        public String hint() {
            return "The user can raise the setting " + setting + ", which is " + value + ".";
        }
    }

    private final ErrorCode code;
    private final transient @Nullable RunResult run;
    private transient @Nullable WorkspacePath subject;
    private @Nullable String fault;
    private transient @Nullable Limit limit;

    public SandboxException(ErrorCode code, String message) {
        this(code, message, null, null);
    }

    public SandboxException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code, message, cause, null);
    }

    private SandboxException(ErrorCode code, String message, @Nullable Throwable cause, @Nullable RunResult run) {
        super(message, cause);
        this.code = code;
        this.run = run;
    }

    public static SandboxException invalidRequest(String message) {
        return new SandboxException(ErrorCode.INVALID_REQUEST, message);
    }

    static SandboxException about(WorkspacePath subject, ErrorCode code, String fault, String message) {
        SandboxException refusal = new SandboxException(code, message);
        refusal.subject = subject;
        refusal.fault = fault;
        return refusal;
    }

    /** Its message says what came of the fault. A caller for whom something else came of it takes {@link #fault}. */
    public static SandboxException withOutcome(
            ErrorCode code, String outcome, String fault, @Nullable Throwable cause) {
        SandboxException failure = new SandboxException(code, outcome + ": " + fault, cause);
        failure.fault = fault;
        return failure;
    }

    /** Notes the setting that is the cause, and returns this refusal. */
    public SandboxException over(String setting, Object value) {
        limit = new Limit(setting, value.toString());
        return this;
    }

    public Optional<Limit> limit() {
        return Optional.ofNullable(limit);
    }

    /** The same refusal, with a sentence more. */
    public SandboxException saying(String sentence) {
        SandboxException longer = new SandboxException(code, getMessage() + " " + sentence);
        longer.limit = limit;
        return longer;
    }

    /** The path that was refused, if one was. */
    public Optional<WorkspacePath> subject() {
        return Optional.ofNullable(subject);
    }

    /** What is wrong with the subject, such as "is a directory", without advice. Otherwise the message, less any outcome. */
    public String fault() {
        return fault == null ? getMessage() : fault;
    }

    /** The same failure, reported beside what the program printed. */
    public SandboxException beside(@Nullable RunResult run) {
        return new SandboxException(code, getMessage(), getCause(), run);
    }

    public ErrorCode code() {
        return code;
    }

    public @Nullable RunResult run() {
        return run;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
