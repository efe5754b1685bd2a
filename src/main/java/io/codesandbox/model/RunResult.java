package io.codesandbox.model;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a program did. The byte counts are of all that it printed, shown or not.
 *
 * @param stateLost present when the variables of the session's earlier cells are gone
 * @param imagesOmitted present when figures were left out
 */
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
        @Nullable Boolean stateLost,
        @Nullable Integer imagesOmitted,
        @Nullable String hint,
        @JsonIgnore List<Picture> pictures)
        implements Shrinkable, Picture.Carrier {

    /** A short stream is spared, since it is likely to hold the error. */
    private static final int SPARED_LENGTH = 17 * Sizes.KIB;

    @Override
    public RunResult shrink(double share) {
        String out = shrink(stdout, share);
        String err = shrink(stderr, share);
        return new RunResult(
                exitCode,
                out,
                err,
                timedOut,
                stdoutTruncated || !out.equals(stdout),
                stderrTruncated || !err.equals(stderr),
                stdoutBytes,
                stderrBytes,
                durationMs,
                terminationReason,
                stateLost,
                imagesOmitted,
                hint,
                pictures);
    }

    private static String shrink(String stream, double share) {
        if (stream.length() <= SPARED_LENGTH) {
            return stream;
        }
        String tail = stream.substring(Utf8.head(stream, 1 - share / 2).length());
        return Utf8.head(stream, share / 2) + "\n[... cut to fit the reply ...]\n" + tail;
    }
}
