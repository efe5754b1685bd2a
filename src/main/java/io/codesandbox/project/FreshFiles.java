package io.codesandbox.project;

import io.codesandbox.support.Utf8;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Puts files in the user's folders without replacing any. */
public final class FreshFiles {
    private static final String PREVIOUS = ".previous";
    private static final int MAX_PREVIOUS = 1000;
    /** With room for the ending, a name stays within 255 bytes. */
    private static final int MAX_KEPT_NAME_BYTES = 235;

    private FreshFiles() {}

    /**
     * Gives the file a second name, or returns false if that is taken. A rename would replace what another program has just
     * put there. The first name may be gone afterwards.
     */
    public static boolean linkIfFree(Path file, Path target) throws IOException {
        try {
            try {
                Files.createLink(target, file);
            } catch (FileAlreadyExistsException taken) {
                throw taken;
            } catch (FileSystemException | UnsupportedOperationException noHardLinks) {
                moveOntoPlaceholder(file, Files.createFile(target));
            }
            return true;
        } catch (FileAlreadyExistsException taken) {
            return false;
        }
    }

    /** Replaces an empty file that has held the name. If that fails, the name is given up. */
    public static void moveOntoPlaceholder(Path file, Path placeholder) throws IOException {
        try {
            Files.move(file, placeholder, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            Files.delete(placeholder);
            throw e;
        }
    }

    /** Makes an empty file to hold a name for an earlier version. The ending keeps tools from taking that for source. */
    public static Path reservePrevious(Path target) throws IOException {
        String name = target.getFileName().toString();
        while (Utf8.size(name) > MAX_KEPT_NAME_BYTES) {
            name = Utf8.head(name, 0.9);
        }
        for (int number = 1; number <= MAX_PREVIOUS; number++) {
            try {
                return Files.createFile(target.resolveSibling(name + PREVIOUS + (number == 1 ? "" : "-" + number)));
            } catch (FileAlreadyExistsException taken) {
                // The next number may be free.
            }
        }
        throw new FileSystemException(null, null, "it has " + MAX_PREVIOUS + " earlier versions beside it");
    }
}
