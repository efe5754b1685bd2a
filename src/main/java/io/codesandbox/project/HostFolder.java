package io.codesandbox.project;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.PlainFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A folder on the host that the operator has opened to imports or exports, for one pass over it. No link below it is
 * ever followed.
 */
public final class HostFolder {
    public static final int MAX_FOLDER_ENTRIES = 200_000;

    /** The start of the name of each folder in which this server stages files. */
    public static final String STAGING = ".code-sandbox-";

    private static final boolean WINDOWS = File.separatorChar == '\\';
    private static final Pattern FORBIDDEN_ON_WINDOWS = Pattern.compile("[<>:\"|?*]|[. ]\\z");

    /** Is given each entry of a folder, or the reason why no workspace path can name it. */
    public interface Visitor {
        void entry(WorkspacePath path, Path file, BasicFileAttributes attributes) throws IOException;

        default void misnamed(String path, Path file, SandboxException refusal) {}
    }

    private final Path root;
    /** The last folder that was checked on the way to an entry. The next entry is mostly in the same one. */
    private Path checkedFolder;

    private boolean checkedFolderExists = true;

    private HostFolder(Path root) {
        this.root = root;
        this.checkedFolder = root;
    }

    /** The folder itself may be reached through a link: the operator named it. */
    public static HostFolder open(Path named) throws IOException {
        return new HostFolder(named.toRealPath());
    }

    /** For another pass, which checks every folder again. */
    public HostFolder afresh() {
        return new HostFolder(root);
    }

    public Path root() {
        return root;
    }

    /** A name that is not there as it is written is looked for in the other Unicode normal form. */
    public Path resolve(WorkspacePath path) {
        Path exact = resolveExactly(path);
        if (UnicodeNames.isAscii(path.value()) || Files.exists(exact, LinkOption.NOFOLLOW_LINKS)) {
            return exact;
        }
        Path found = root;
        for (String name : path.components()) {
            found = Stream.of(name, UnicodeNames.composed(name), UnicodeNames.decomposed(name))
                    .map(found::resolve)
                    .filter(entry -> Files.exists(entry, LinkOption.NOFOLLOW_LINKS))
                    .findFirst()
                    .orElse(found.resolve(name));
        }
        return found;
    }

    /** The path as it is spelt here. */
    public WorkspacePath spelling(WorkspacePath path) {
        if (UnicodeNames.isAscii(path.value())) {
            return path;
        }
        String found = slashed(root.relativize(resolve(path)));
        return found.equals(path.value())
                ? path
                : PathRules.ANY_SPELLING.file(found, path.toString()).asFound();
    }

    public static boolean isStaging(String name) {
        return name.startsWith(STAGING);
    }

    public Path resolveExactly(WorkspacePath path) {
        try {
            Path resolved = root.resolve(path.value());
            if (!(WINDOWS && isUnsafeOnWindows(path)) && resolved.normalize().startsWith(root)) {
                return resolved;
            }
        } catch (InvalidPathException ignored) {
            // Refused below.
        }
        throw path.refusal(
                ErrorCode.INVALID_PATH, "has a name that the user's file system or locale cannot hold", "Rename it.");
    }

    /** There such a name is a device, a stream of another file, or loses its last character and is another file's. */
    public static boolean isUnsafeOnWindows(WorkspacePath path) {
        return path.components().stream()
                .anyMatch(name -> WorkspacePath.isWindowsDevice(name)
                        || FORBIDDEN_ON_WINDOWS.matcher(name).find());
    }

    /** The entry's own attributes, or nothing if it is absent. Anything but folders on the way to it is refused. */
    public Optional<BasicFileAttributes> look(WorkspacePath path) throws IOException {
        return look(path, resolve(path));
    }

    /** The same, for this very spelling. */
    public Optional<BasicFileAttributes> lookExactly(WorkspacePath path) throws IOException {
        return look(path, resolveExactly(path));
    }

    private Optional<BasicFileAttributes> look(WorkspacePath path, Path entry) throws IOException {
        try {
            return path.value().isEmpty() || hasFoldersOf(path, entry) ? attributesIfPresent(entry) : Optional.empty();
        } catch (AccessDeniedException e) {
            throw unreadable(path);
        }
    }

    /** Whether all the folders on the way to the resolved entry exist. Anything else on the way is refused. */
    public boolean hasFoldersOf(WorkspacePath path, Path entry) throws IOException {
        Path folder = requireNonNull(entry.getParent());
        if (!folder.equals(checkedFolder)) {
            boolean exists = true;
            Path place = root;
            for (int i = root.getNameCount(); exists && i < folder.getNameCount(); i++) {
                place = place.resolve(folder.getName(i));
                Optional<BasicFileAttributes> found = attributesIfPresent(place);
                exists = found.isPresent();
                found.ifPresent(attributes -> requireFolder(path, attributes));
            }
            checkedFolder = folder;
            checkedFolderExists = exists;
        }
        return checkedFolderExists;
    }

    public void makeFoldersFor(WorkspacePath path, Path entry) throws IOException {
        if (!hasFoldersOf(path, entry)) {
            Files.createDirectories(checkedFolder);
            checkedFolderExists = true;
        }
    }

    /** Visits in name order. An entry that vanishes meanwhile was not there. */
    public void readFolder(WorkspacePath folder, Visitor visitor) throws IOException {
        Path place = resolve(folder);
        List<Path> names = new ArrayList<>();
        try (DirectoryStream<Path> children = Files.newDirectoryStream(place)) {
            for (Path child : children) {
                if (names.size() == MAX_FOLDER_ENTRIES) {
                    throw folder.refusal(
                            ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                            "has more than " + MAX_FOLDER_ENTRIES + " entries",
                            "Name less.");
                }
                names.add(child.getFileName());
            }
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        } catch (AccessDeniedException e) {
            throw unreadable(folder);
        }
        Collections.sort(names);
        for (Path ownName : names) {
            Path file = place.resolve(ownName);
            String name = nameOf(file, ownName);
            WorkspacePath path;
            Optional<BasicFileAttributes> found;
            try {
                path = folder.child(name);
                if (!isExactText(ownName)) {
                    throw path.refusal(ErrorCode.INVALID_PATH, "has a name that is not UTF-8", "Rename it.");
                }
                found = attributesIfPresent(file);
            } catch (AccessDeniedException e) {
                throw unreadable(folder);
            } catch (SandboxException refusal) {
                visitor.misnamed(folder.below(name), file, refusal);
                continue;
            }
            if (found.isPresent()) {
                visitor.entry(path, file, found.get());
            }
        }
    }

    /** Where both normal forms lead to the file, as on macOS, git and the user's code know it by the composed one. */
    private static String nameOf(Path file, Path ownName) throws IOException {
        String name = ownName.toString();
        String composed = UnicodeNames.composed(name);
        if (composed.equals(name) || !isExactText(ownName)) {
            return name;
        }
        Optional<Object> key = attributesIfPresent(file).map(BasicFileAttributes::fileKey);
        return key.isPresent()
                        && key.equals(attributesIfPresent(file.resolveSibling(composed))
                                .map(BasicFileAttributes::fileKey))
                ? composed
                : name;
    }

    public static String slashed(Path path) {
        return path.toString().replace(File.separatorChar, '/');
    }

    /** Names are bytes, and those that are no text in the locale's encoding come out changed. */
    public static boolean isExactText(Path name) {
        String text = name.toString();
        try {
            return !text.contains("\uFFFD")
                    || name.getFileSystem().getPath(text).equals(name);
        } catch (InvalidPathException e) {
            return false;
        }
    }

    private static void requireFolder(WorkspacePath path, BasicFileAttributes attributes) {
        requirePlain(path, attributes);
        if (!attributes.isDirectory()) {
            throw path.refusal(
                    ErrorCode.INVALID_PATH, "leads through a file in the user's folder", "Choose another path.");
        }
    }

    /** A Windows junction is a directory and "other" at once. */
    public static void requirePlain(WorkspacePath path, BasicFileAttributes attributes) {
        if (attributes.isSymbolicLink() || attributes.isOther()) {
            throw path.refusal(
                    ErrorCode.UNSAFE_FILE_TYPE,
                    "involves a link or a special file in the user's folder, which is never followed");
        }
    }

    public static SandboxException unreadable(WorkspacePath path) {
        return path.refusal(
                ErrorCode.INVALID_PATH,
                "is not readable in the user's folder",
                "Ask the user to check its permissions.");
    }

    /** They are those of {@link PlainFiles}. */
    public static Optional<BasicFileAttributes> attributesIfPresent(Path path) throws IOException {
        try {
            return Optional.of(PlainFiles.attributes(path));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        }
    }

    /** The cause is left out, since its message is a path. */
    public static SandboxException failure(String what, IOException cause) {
        return new SandboxException(
                ErrorCode.INTERNAL_ERROR,
                what + " (" + cause.getClass().getSimpleName()
                        + "). Ask the user to check the folder's permissions and free space.");
    }
}
