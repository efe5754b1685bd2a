package io.codesandbox.sandbox;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.codesandbox.model.Shrinkable;
import io.codesandbox.model.Utf8;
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
        EXISTS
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

    public record WrittenFile(String path, WriteStatus status) {}

    public record Written(List<WrittenFile> files, @Nullable String hint) {
        static Written of(List<WrittenFile> files) {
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

    /** {@code size}: of the whole file. */
    public record Read(String path, String content, long size, boolean truncated) implements Shrinkable {
        @Override
        public Read shrink(double share) {
            return new Read(path, Utf8.head(content, share), size, true);
        }
    }

    public record Deleted(List<String> deleted, List<String> missing) {}
}
