package io.codesandbox.model.result;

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
 * @param filesChanged present when a run in a session made or changed files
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
        @Nullable List<String> filesChanged,
        @Nullable String hint,
        @JsonIgnore List<Picture> pictures)
        implements Shrinkable, Picture.Carrier {

    /** A stream up to this long is never cut, since it is likely to hold the error. */
    private static final int UNCUT_LENGTH = 17 * Sizes.KIB;

    @Override
    public RunResult shrink(double share) {
        return with(shrink(stdout, share), shrink(stderr, share), filesChanged, hint);
    }

    public RunResult withFilesChanged(List<String> paths) {
        return with(stdout, stderr, paths.isEmpty() ? null : paths, hint);
    }

    /** Adds a sentence to the hint. */
    public RunResult withHint(String sentence) {
        return with(stdout, stderr, filesChanged, hint == null ? sentence : hint + " " + sentence);
    }

    private RunResult with(String out, String err, @Nullable List<String> paths, @Nullable String wholeHint) {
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
                paths,
                wholeHint,
                pictures);
    }

    static String shrink(String stream, double share) {
        if (stream.length() <= UNCUT_LENGTH) {
            return stream;
        }
        String tail = stream.substring(Utf8.head(stream, 1 - share / 2).length());
        return Utf8.head(stream, share / 2) + "\n[... cut to fit the reply ...]\n" + tail;
    }
}
