package io.codesandbox.supervisor;

import io.codesandbox.model.WorkspacePath;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The requests to a {@link Supervisor} about its workspace. They fail as its other methods do. A background job may
 * change the workspace at any time, so each says what it found, whatever an earlier one did.
 */
public interface WorkspaceFiles {
    /** What is at a path. The order of each enum here is the protocol's. */
    enum Kind {
        MISSING,
        FILE,
        DIRECTORY,
        OTHER,
        BELOW_FILE,
        BELOW_OTHER,
        /** A running program changed it, or a folder on the way, while it was being used. */
        CHANGING
    }

    /** What an upload makes. */
    enum Staged {
        /** A file with the mode of the one that it replaces. */
        FILE,
        PLAIN_FILE,
        EXECUTABLE,
        LINK,
        FOLDER;

        public static Staged withMode(boolean executable) {
            return executable ? EXECUTABLE : PLAIN_FILE;
        }
    }

    /** How a write ended. */
    enum Outcome {
        NO_ROOM,
        DONE,
        /** By a running program. Nothing was written. */
        DISTURBED,
        /** Disturbed after some files were in place. */
        PARTLY_DONE
    }

    /** How the search for a line ended. */
    enum Search {
        DONE,
        DISTURBED,
        TOO_SLOW
    }

    /** {@code existing}: how many leading components of the path exist. */
    record Status(Kind kind, long size, int existing) {}

    /** {@code linkTarget}: empty unless it is a symbolic link. */
    record Description(Kind kind, long size, boolean executable, String linkTarget) {}

    /** {@code path}: relative to the folder that was listed. */
    record Entry(String path, Kind kind, long size) {}

    record Listing(List<Entry> entries, boolean truncated) {}

    /** {@code others}: how many of the entries are links or special files, and one more if a part was missed. */
    record Census(int entries, int others) {}

    /** What a read found. Its bytes count only if that is a file; {@code size} is that of the whole file. */
    record Found(Kind kind, long size) {}

    record LinePlace(Search search, long offset, long linesPassed) {}

    /**
     * An entry to write. A file's content is read when its turn comes.
     *
     * @param modified a file's modification time; null for the time at which it is written
     */
    record Upload(
            WorkspacePath path,
            Staged what,
            Content content,
            String linkTarget,
            @Nullable Instant modified) {
        public static Upload file(WorkspacePath path, Staged what, Content content) {
            return new Upload(path, what, content, "", null);
        }

        public static Upload link(WorkspacePath path, String target) {
            return new Upload(path, Staged.LINK, sink -> {}, target, null);
        }

        public static Upload folder(WorkspacePath path) {
            return new Upload(path, Staged.FOLDER, sink -> {}, "", null);
        }

        public Upload modifiedAt(@Nullable Instant time) {
            return new Upload(path, what, content, linkTarget, time);
        }
    }

    /** Writes a file's bytes. If it throws a {@link SandboxException}, the batch can only be dropped. */
    interface Content {
        void writeTo(Consumer<ByteBuffer> sink);
    }

    /** Takes files one after another. If it throws a {@link SandboxException}, the rest is not sent. */
    interface Receiver {
        /** The piece is the receiver's to keep. */
        void bytes(WorkspacePath file, ByteBuffer piece);

        /** {@code whole}: whether it was a file, all of it came, and it stayed the same meanwhile. */
        void end(WorkspacePath file, boolean whole);
    }

    List<Status> stat(List<WorkspacePath> paths);

    List<Description> describe(List<WorkspacePath> paths);

    /** Folders with one of the {@code folded} names are listed, but not entered. */
    Listing list(WorkspacePath folder, int depth, int limit, List<String> folded);

    Found read(WorkspacePath file, long offset, long limit, Consumer<ByteBuffer> sink);

    /** Passes that many lines from the file's start, or as many as it has. */
    LinePlace findLine(WorkspacePath file, long lines);

    /** A file that would take the total past {@code mostBytes} does not come. */
    void fetch(List<WorkspacePath> files, long mostBytes, Receiver receiver);

    /** Adds these to the batch. A {@link #commit} must follow, even if this throws. Until then no program may be run. */
    void stage(List<Upload> files);

    /** Ends the batch: puts all of its entries in place, or drops them. */
    Outcome commit(boolean keep);

    /** Returns what was at each path. Only a {@code FILE} or an {@code OTHER} is deleted. */
    List<Kind> delete(List<WorkspacePath> paths);

    /** In that order. Whatever else is at a path stays. */
    void removeEmptyFolders(List<WorkspacePath> paths);

    /** Walks the whole workspace. */
    Census scan();

    /** At least the number of entries, found without a walk. */
    int mostEntries();

    /** Starts the time that {@link #changes} is about. */
    void mark();

    /** The first paths, other than folders, that were made or changed since the mark, or ever if there is none. */
    List<String> changes(int limit, List<String> folded);

    /**
     * Gives the whole workspace to the sink in parts for {@link #unpack}, and returns whether all could be read. If the
     * sink throws a {@link SandboxException}, the rest is not sent.
     */
    boolean pack(Consumer<ByteBuffer> sink);

    /**
     * As {@link #pack}, but each file ends with a digest, and one with a known digest comes without its bytes. While a large
     * file is read the sink gets empty parts, at which it can stop. Without the pause, the files are not those of one moment.
     */
    boolean packNew(Collection<Long> knownDigests, boolean pausePrograms, Consumer<ByteBuffer> sink);

    void unpack(ByteBuffer part);

    Outcome finishUnpacking();
}
