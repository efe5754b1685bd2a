package io.codesandbox.project.apply;

import io.codesandbox.support.Fingerprint;
import io.codesandbox.support.Json;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * What an apply is about to do, written before it touches the project. It lives in the user's state folder, since a checkout
 * could bring a forged one. Its writer holds a lock on it, which the system drops when that process ends.
 */
final class Journal implements AutoCloseable {
    private static final String UNDER_WAY = ".json";
    private static final String DONE = ".done";
    /** Closing any descriptor of a file drops the process's lock on it, so this process's own are not tried. */
    private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();

    /** {@code written}: what the path is to hold, or null. Its place in the list names its files in the staging folder. */
    record Step(String path, @Nullable Fingerprint written) {}

    /** {@code newFolders}: those above come first. */
    record Plan(String root, String staging, List<Step> steps, List<String> newFolders) {}

    interface Recovery {
        void recover(Plan plan, boolean done) throws IOException;
    }

    private final Path file;
    private final FileChannel lock;

    private Journal(Path file, FileChannel lock) {
        this.file = file;
        this.lock = lock;
    }

    static Journal begin(Path folder, Plan plan) throws IOException {
        Path draft = Files.createTempFile(Files.createDirectories(folder), "apply-", ".draft");
        Path file = draft.resolveSibling(draft.getFileName() + UNDER_WAY);
        OWN.add(file);
        Journal journal = new Journal(file, FileChannel.open(draft, StandardOpenOption.WRITE));
        try {
            journal.lock.lock();
            Channels.newOutputStream(journal.lock).write(Json.RECORDS.writeValueAsBytes(plan));
            journal.lock.force(true);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return journal;
        } catch (IOException e) {
            journal.close();
            Files.deleteIfExists(draft);
            throw e;
        }
    }

    /** The one step after which the changes stand. */
    void markDone() throws IOException {
        Files.createFile(doneMark(file));
    }

    /** Once nothing is left to undo or to clear away. */
    void discard() throws IOException {
        Files.delete(file);
        Files.deleteIfExists(doneMark(file));
    }

    @Override
    public void close() throws IOException {
        lock.close();
        OWN.remove(file);
    }

    private static Path doneMark(Path file) {
        return file.resolveSibling(file.getFileName() + DONE);
    }

    /** Hands over each journal whose writer has gone, and then discards it. One that fails is left for the next time. */
    static synchronized void recoverAbandoned(Path folder, Recovery recovery) throws IOException {
        if (!Files.isDirectory(folder)) {
            return;
        }
        List<Path> files;
        try (Stream<Path> all = Files.list(folder)) {
            files = all.filter(file -> file.toString().endsWith(UNDER_WAY) && !OWN.contains(file))
                    .toList();
        }
        for (Path file : files) {
            try (Journal journal =
                    new Journal(file, FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE))) {
                if (journal.lock.tryLock() != null && Files.exists(file)) {
                    recovery.recover(
                            Json.RECORDS.readValue(
                                    Channels.newInputStream(journal.lock).readAllBytes(), Plan.class),
                            Files.exists(doneMark(file)));
                    journal.discard();
                }
            } catch (NoSuchFileException finishedMeanwhile) {
                // Its writer was alive after all.
            } catch (JacksonException e) {
                throw new IOException("a journal is damaged", e);
            }
        }
    }
}
