package io.codesandbox.supervisor;

import io.codesandbox.model.WorkspacePath;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/** The requests to a {@link Supervisor} about its workspace. They fail as its other methods do. */
public interface WorkspaceFiles {
    /** What is at a path. The order is the protocol's. */
    enum Kind {
        MISSING,
        FILE,
        DIRECTORY,
        OTHER,
        BELOW_FILE,
        BELOW_OTHER
    }

    /** {@code existing}: how many leading components of the path exist. */
    record Status(Kind kind, long size, int existing) {}

    /** {@code path}: relative to the folder that was listed. */
    record Entry(String path, Kind kind, long size) {}

    record Listing(List<Entry> entries, boolean truncated) {}

    /** {@code others}: how many of the entries are links or special files. */
    record Census(int entries, int others) {}

    /** A file to write. Its content is read when its turn comes. */
    record Upload(WorkspacePath path, Content content) {}

    /** Writes a file's bytes. If it throws a {@link SandboxException}, the whole batch is dropped. */
    interface Content {
        void writeTo(Consumer<ByteBuffer> sink);
    }

    List<Status> stat(List<WorkspacePath> paths);

    /** The path must be a folder. */
    Listing list(WorkspacePath folder, int depth, int limit);

    /** The path must be a file, and hold that many bytes from the offset. */
    void read(WorkspacePath file, long offset, long length, Consumer<ByteBuffer> sink);

    /** Writes all of the files and returns true, or writes none because they do not fit. */
    boolean write(List<Upload> files);

    /** Each path must exist, and not be a folder. */
    void delete(List<WorkspacePath> paths);

    Census scan();
}
