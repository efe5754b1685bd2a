package io.codesandbox.doctor;

import io.codesandbox.model.SandboxException;
import io.codesandbox.support.FailureText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of the report.
 *
 * @param detail what was seen
 * @param remedy what to do about it; null for a pass
 */
public record Check(
        String name, Status status, String detail, @Nullable String remedy) {
    /** In JSON, these are written in lower case. */
    public enum Status {
        PASS,
        FAIL,
        NOT_CHECKABLE
    }

    static Check pass(String name, String detail) {
        return new Check(name, Status.PASS, detail, null);
    }

    static Check fail(String name, String detail, String remedy) {
        return new Check(name, Status.FAIL, detail, remedy);
    }

    static Check notCheckable(String name, String detail, String remedy) {
        return new Check(name, Status.NOT_CHECKABLE, detail, remedy);
    }

    static Check of(String name, boolean holds, String detail, String remedy) {
        return holds ? pass(name, detail) : fail(name, detail, remedy);
    }

    /** Passes if there are no faults, and otherwise lists them. */
    static Check of(String name, List<String> faults, String whenSound, String remedy) {
        return faults.isEmpty() ? pass(name, whenSound) : fail(name, String.join("; ", faults), remedy);
    }

    /** A refusal's message already says what to do. */
    static Check refused(String name, SandboxException refusal) {
        return fail(
                name,
                refusal.getCause() == null ? refusal.code().name() : FailureText.describe(refusal),
                refusal.getMessage());
    }

    public boolean failed() {
        return status == Status.FAIL;
    }
}
