package io.codesandbox.sandbox.changes;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.codesandbox.sandbox.transfer.TransferReport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What clients see of {@code export_changes}.
 *
 * @param changeCount how many changes there are, listed or not
 * @param patch the name of a new file in {@code location}
 */
public record ChangesResult(
        List<ChangedFile> changes,
        int changeCount,
        String diff,
        boolean diffTruncated,
        @Nullable String patch,
        @Nullable String location,
        List<String> conflicts,
        @Nullable List<TransferReport.Skipped> skipped,
        boolean applied,
        @Nullable String hint) {

    /** What the sandbox did to a file. */
    public enum Status {
        @JsonProperty("added")
        ADDED,
        @JsonProperty("modified")
        MODIFIED,
        @JsonProperty("deleted")
        DELETED
    }

    public record ChangedFile(String path, Status status, int linesAdded, int linesRemoved) {}
}
