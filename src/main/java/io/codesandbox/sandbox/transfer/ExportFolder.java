package io.codesandbox.sandbox.transfer;

import io.codesandbox.project.HostFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Where exports go.
 *
 * @param location the folder as the operator wrote it, which the model passes on to the user
 */
public record ExportFolder(Path path, String location, boolean madeOnFirstUse) {
    HostFolder open() throws IOException {
        if (madeOnFirstUse && !Files.isDirectory(path)) {
            Files.createDirectories(path);
        }
        return HostFolder.open(path);
    }

    /** Removes what a server that was killed during an export has left. */
    public void removeAbandonedFiles() {
        try {
            ExportStaging.removeAbandoned(HostFolder.open(path));
        } catch (IOException ignored) {
            // A folder that is not there yet holds nothing to remove.
        }
    }

    /** The real path, if it exists. */
    Optional<Path> root() {
        try {
            return Optional.of(path.toRealPath());
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
