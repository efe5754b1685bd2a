package io.codesandbox.sandbox.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.model.result.Picture;
import io.codesandbox.model.result.Shrinkable;
import io.codesandbox.support.Utf8;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the workspace's operations return, in the shape that clients see. */
public final class FileResults {

    private FileResults() {}

    /** What a write did with one file. */
    public enum WriteStatus {
        @JsonProperty("written")
        WRITTEN,
        @JsonProperty("overwritten")
        OVERWRITTEN,
        @JsonProperty("exists")
        EXISTS,
        /** Of an export onto an imported file's source: the sandbox has nothing new for it. */
        @JsonProperty("unchanged")
        UNCHANGED,
        /** The same, but both sides have changed it. */
        @JsonProperty("conflict")
        CONFLICT;

        public static WriteStatus of(boolean exists, boolean overwrite) {
            return !exists ? WRITTEN : overwrite ? OVERWRITTEN : EXISTS;
        }
    }

    /** What a listed entry is. */
    public enum FileType {
        @JsonProperty("file")
        FILE,
        @JsonProperty("directory")
        DIRECTORY,
        @JsonProperty("other")
        OTHER
    }

    /** {@code previous}: where an export has kept the file that it replaced. */
    public record WrittenFile(
            String path, WriteStatus status, @Nullable String previous) {
        public WrittenFile(String path, WriteStatus status) {
            this(path, status, null);
        }
    }

    public record Written(List<WrittenFile> files, @Nullable String hint) {
        public static Written of(List<WrittenFile> files) {
            boolean skipped = files.stream().anyMatch(file -> file.status() == WriteStatus.EXISTS);
            return new Written(
                    files,
                    skipped
                            ? "Files with status 'exists' were left as they were. Pass overwrite: true to replace them."
                            : null);
        }
    }

    public record ListedFile(String path, FileType type, long size) {}

    public record Listed(List<ListedFile> files, boolean truncated) implements Shrinkable {
        @Override
        public Listed shrink(double share) {
            return new Listed(files.subList(0, (int) (files.size() * share)), true);
        }
    }

    /** A page of a file, or a picture. {@code size} is that of the whole file. */
    public record Read(
            String path,
            @Nullable String content,
            long size,
            boolean truncated,
            @Nullable Long nextOffset,
            @Nullable String hint,
            @JsonIgnore List<Picture> pictures)
            implements Shrinkable, Picture.Carrier {
        static Read page(WorkspacePath path, String content, long size, long end, @Nullable String hint) {
            return new Read(path.value(), content, size, end < size, end < size ? end : null, hint, List.of());
        }

        /** Only text can outgrow a reply, through escaping. */
        @Override
        public Read shrink(double share) {
            String head = Utf8.head(requireNonNull(content), share);
            long end = requireNonNullElse(nextOffset, size) - Utf8.size(content) + Utf8.size(head);
            return new Read(path, head, size, true, end, hint, pictures);
        }
    }

    public record Edited(long replacements) {}

    public record Deleted(List<String> deleted, List<String> missing) {}
}
