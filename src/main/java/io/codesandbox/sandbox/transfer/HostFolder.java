package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;

/** A folder on the host that the operator has opened to imports or exports. No link below it is ever followed. */
record HostFolder(Path root) {
    /** The folder itself may be reached through a link: the operator named it. */
    static HostFolder open(Path named) throws IOException {
        return new HostFolder(named.toRealPath());
    }

    Path resolve(WorkspacePath path) {
        try {
            Path resolved = root.resolve(path.value());
            // Windows drops these from a name, which would make it another file's.
            boolean altered = File.separatorChar == '\\'
                    && path.components().stream().anyMatch(name -> name.endsWith(".") || name.endsWith(" "));
            if (!altered && resolved.normalize().startsWith(root)) {
                return resolved;
            }
        } catch (InvalidPathException ignored) {
            // Refused below.
        }
        throw path.refusal(
                ErrorCode.INVALID_PATH, "has a name that the user's file system or locale cannot hold. Rename it.");
    }

    /** A file's or folder's attributes, or nothing if it is absent. Anything else on the way is refused. */
    Optional<BasicFileAttributes> look(WorkspacePath path) throws IOException {
        BasicFileAttributes found = attributes(root);
        Path place = root;
        for (Path name : path.value().isEmpty() ? List.<Path>of() : root.relativize(resolve(path))) {
            if (!found.isDirectory()) {
                throw path.refusal(
                        ErrorCode.INVALID_PATH, "leads through a file in the user's folder. Choose another path.");
            }
            place = place.resolve(name);
            try {
                found = attributes(place);
            } catch (NoSuchFileException absent) {
                return Optional.empty();
            }
            requirePlain(path, found);
        }
        return Optional.of(found);
    }

    /** A Windows junction is a directory and "other" at once. */
    static void requirePlain(WorkspacePath path, BasicFileAttributes attributes) {
        if (attributes.isSymbolicLink() || attributes.isOther()) {
            throw path.refusal(
                    ErrorCode.UNSAFE_FILE_TYPE,
                    "involves a link or a special file in the user's folder, which is never followed. Nothing was copied.");
        }
    }

    static BasicFileAttributes attributes(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    }

    /** The cause is left out, since its message is a path. */
    static SandboxException failure(String what, IOException cause) {
        return new SandboxException(
                ErrorCode.INTERNAL_ERROR,
                what + " (" + cause.getClass().getSimpleName()
                        + "). Ask the user to check the folder's permissions and free space.");
    }
}
