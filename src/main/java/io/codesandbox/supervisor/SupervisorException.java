package io.codesandbox.supervisor;

import org.jspecify.annotations.Nullable;

/** The conversation with a supervisor broke, so its sandbox can no longer be trusted. */
public final class SupervisorException extends RuntimeException {
    /** How it broke. */
    public enum Fault {
        GONE,
        SILENT,
        GARBLED
    }

    private final Fault fault;

    public SupervisorException(Fault fault, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.fault = fault;
    }

    static SupervisorException garbled(String what) {
        return new SupervisorException(Fault.GARBLED, "the supervisor sent " + what, null);
    }

    public Fault fault() {
        return fault;
    }
}
