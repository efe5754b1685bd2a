package io.codesandbox.support;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Describes failures for the log, without container IDs or users' content. */
public final class FailureText {
    private static final Pattern IDENTIFIER = Pattern.compile("[0-9a-f]{12,}");
    private static final int MAX_LENGTH = 600;

    private FailureText() {}

    /** The deepest message on one line, without container IDs. For engine and system failures, which hold no content. */
    public static String describe(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String text = requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        text = IDENTIFIER
                .matcher(text)
                .replaceAll("<id>")
                .replaceAll("[\\p{Cntrl}\\s]+", " ")
                .strip();
        return text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
    }

    /** For the operator's terminal: the message, and below it what the engine or the system said. */
    public static String withCause(Throwable failure) {
        return failure.getMessage() + (failure.getCause() == null ? "" : "\nCause: " + describe(failure));
    }

    /** The types and frames of a fault and of its causes. Messages are left out, since they may quote content. */
    public static String stack(Throwable failure) {
        StringBuilder text = new StringBuilder();
        appendStack(text, "", failure, Collections.newSetFromMap(new IdentityHashMap<>()));
        return text.toString().stripTrailing();
    }

    private static void appendStack(StringBuilder text, String role, @Nullable Throwable failure, Set<Throwable> seen) {
        if (failure == null || !seen.add(failure)) {
            return;
        }
        text.append(role).append(failure.getClass().getName()).append('\n');
        for (StackTraceElement frame : failure.getStackTrace()) {
            text.append("\tat ").append(frame).append('\n');
        }
        for (Throwable suppressed : failure.getSuppressed()) {
            appendStack(text, "Suppressed: ", suppressed, seen);
        }
        appendStack(text, "Caused by: ", failure.getCause(), seen);
    }

    /** The type and place of a fault whose message might quote a user's content. */
    public static String locate(Throwable failure) {
        StackTraceElement[] trace = failure.getStackTrace();
        return failure.getClass().getName() + (trace.length > 0 ? " in " + trace[0] : "");
    }
}
