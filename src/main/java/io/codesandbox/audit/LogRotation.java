package io.codesandbox.audit;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.Set;

/**
 * Moves a full log to NAME.1, that to NAME.2, and so on. A server that has just opened the log appends to it under its
 * new name, so no line is lost.
 */
final class LogRotation {
    private final long maxBytes;
    private final int backups;

    LogRotation(long maxBytes, int backups) {
        this.maxBytes = maxBytes;
        this.backups = backups;
    }

    boolean isDue(long size) {
        return size >= maxBytes;
    }

    /** Does nothing if another server is at it, or has just done it. */
    void rotate(Path file, FileAttribute<?>[] mode) throws IOException {
        Path lock = file.resolveSibling("." + file.getFileName() + ".lock");
        if (Files.exists(lock, LinkOption.NOFOLLOW_LINKS) && !Files.isRegularFile(lock, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException("not a regular file");
        }
        Set<OpenOption> options =
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        // A file lock keeps out other processes, but not other threads of this one.
        synchronized (LogRotation.class) {
            try (FileChannel channel = FileChannel.open(lock, options, mode);
                    FileLock held = channel.tryLock()) {
                if (held != null && Files.exists(file) && isDue(Files.size(file))) {
                    shift(file);
                }
            }
        }
    }

    /**
     * Renames the backups to make room for NAME.1. It stops at the first gap, so repeating an attempt that failed
     * halfway loses no backup.
     */
    private void shift(Path file) throws IOException {
        int free = 1;
        while (free < backups && Files.exists(numbered(file, free), LinkOption.NOFOLLOW_LINKS)) {
            free++;
        }
        for (int number = free; number > 0; number--) {
            Files.move(numbered(file, number - 1), numbered(file, number), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static Path numbered(Path file, int number) {
        return number == 0 ? file : file.resolveSibling(file.getFileName() + "." + number);
    }
}
