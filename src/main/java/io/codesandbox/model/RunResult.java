package io.codesandbox.model;

import org.jspecify.annotations.Nullable;

/** What a program did. The byte counts are of all that it printed, shown or not. */
public record RunResult(
        int exitCode,
        String stdout,
        String stderr,
        boolean timedOut,
        boolean stdoutTruncated,
        boolean stderrTruncated,
        long stdoutBytes,
        long stderrBytes,
        long durationMs,
        @Nullable TerminationReason terminationReason,
        @Nullable String hint)
        implements Shrinkable {

    /** A short stream is spared, since it is likely to hold the error. */
    private static final int SPARED_LENGTH = 16 * Sizes.KIB;

    @Override
    public RunResult shrink(double share) {
        String out = stdout.length() > SPARED_LENGTH ? Utf8.head(stdout, share) : stdout;
        String err = stderr.length() > SPARED_LENGTH ? Utf8.head(stderr, share) : stderr;
        return new RunResult(
                exitCode,
                out,
                err,
                timedOut,
                stdoutTruncated || out.length() < stdout.length(),
                stderrTruncated || err.length() < stderr.length(),
                stdoutBytes,
                stderrBytes,
                durationMs,
                terminationReason,
                hint);
    }
}
