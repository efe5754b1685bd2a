package io.codesandbox.project.scan;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Predicate;

/**
 * A folder in which a stamp has changed since the last scan.
 *
 * @param needsListing whether entries may have come or gone
 * @param editedFiles if none have, the files that may have changed in place
 */
record OutdatedFolder(ScannedFolder folder, boolean needsListing, List<ScannedFolder.Entry> editedFiles) {
    /** In an open folder, the system need not follow each file's whole path. With fewer files, opening it costs more. */
    static final int FILES_WORTH_OPENING = 16;

    /** A task for each folder keeps all cores busy to the end, which a parallel stream's few large parts do not. */
    static List<OutdatedFolder> among(List<ScannedFolder> folders, boolean listsAlways) {
        List<ForkJoinTask<Optional<OutdatedFolder>>> checks = folders.stream()
                .map(folder -> ForkJoinTask.adapt(() -> check(folder, listsAlways)))
                .toList();
        return ForkJoinTask.invokeAll(checks).stream()
                .flatMap(check -> check.join().stream())
                .toList();
    }

    private static Optional<OutdatedFolder> check(ScannedFolder folder, boolean listsAlways) {
        if (listsAlways || folder.stamp == null || folder.stamp.mayHaveChanged()) {
            return Optional.of(new OutdatedFolder(folder, true, List.of()));
        }
        try {
            List<ScannedFolder.Entry> edited = editedIn(folder, folder.stamp.place());
            return edited.isEmpty() ? Optional.empty() : Optional.of(new OutdatedFolder(folder, false, edited));
        } catch (IOException cannotBeOpened) {
            return Optional.of(new OutdatedFolder(folder, true, List.of()));
        }
    }

    private static List<ScannedFolder.Entry> editedIn(ScannedFolder folder, Path place) throws IOException {
        if (folder.files.size() < FILES_WORTH_OPENING) {
            return filesWith(folder, Stamp::mayHaveChanged);
        }
        try (DirectoryStream<Path> opened = Files.newDirectoryStream(place)) {
            return opened instanceof SecureDirectoryStream<Path> parent
                    ? filesWith(folder, stamp -> stamp.mayHaveChangedIn(parent))
                    : filesWith(folder, Stamp::mayHaveChanged);
        }
    }

    private static List<ScannedFolder.Entry> filesWith(ScannedFolder folder, Predicate<Stamp> test) {
        List<ScannedFolder.Entry> found = new ArrayList<>();
        for (ScannedFolder.Entry entry : folder.files.values()) {
            if (test.test(entry.stamp())) {
                found.add(entry);
            }
        }
        return found;
    }
}
