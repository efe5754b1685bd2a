package io.codesandbox.project;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.BackupNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.function.SingletonSupplier;

/** The names that usually hold secrets, and their backups. Each pattern is for the end of a path, at any depth. */
final class SecretFiles {
    private static final int MAX_BACKUP_ENDS = 6;

    /**
     * @param plainPart text that the last name must have in it, which rules out most at little cost
     * @param whole made at its first use, so that a server starts without JGit
     */
    private record Listed(String plainPart, Supplier<PathPattern> whole) {}

    /** An import asks about every name, so a pattern with a plain ending is only tried on entries that have it. */
    private final Map<String, List<Listed>> byEnding = new HashMap<>();

    private final List<Listed> withWildEnd = new ArrayList<>();

    SecretFiles(List<String> patterns) {
        patterns.stream().filter(text -> !text.isBlank()).forEach(this::add);
    }

    private void add(String text) {
        String pattern = UnicodeNames.folded(text.replace('\\', '/')).replaceAll("^(\\.?/)+|(/\\.?)+$", "");
        String last = WorkspacePath.nameOf(pattern);
        List<Listed> group = endingOf(last).matches("[^*?\\[\\]]*")
                ? byEnding.computeIfAbsent(endingOf(last), ending -> new ArrayList<>())
                : withWildEnd;
        String plainPart = Stream.of(last.replaceAll("\\[.*", "").split("[*?]", -1))
                .max(Comparator.comparingInt(String::length))
                .orElseThrow();
        group.add(new Listed(plainPart, SingletonSupplier.of(() -> new PathPattern("**/" + pattern, "secret-files"))));
    }

    /** Whether this very entry is on the list, whatever its folders are. {@code path}: with slashes, from the top of its disk. */
    boolean names(String path) {
        String name = WorkspacePath.nameOf(UnicodeNames.foldedPath(WorkspacePath.nameOf(path)));
        for (int i = 0; i <= MAX_BACKUP_ENDS && !name.isEmpty(); i++) {
            if (matches(path, name)) {
                return true;
            }
            name = BackupNames.originalOf(name);
        }
        return false;
    }

    /** Whether the folder is on the list, or one above it is. */
    boolean covers(Path folder) {
        return Stream.iterate(folder, Objects::nonNull, Path::getParent)
                .anyMatch(each -> names(HostFolder.slashed(each)));
    }

    /** Whether an entry of that folded name would be listed, if it stood beside the one at {@code path}. */
    private boolean matches(String path, String name) {
        List<Listed> ofEnding = byEnding.get(endingOf(name));
        return (ofEnding != null && matches(ofEnding, path, name)) || matches(withWildEnd, path, name);
    }

    /** What follows the last dot, or the whole name if it has none. */
    private static String endingOf(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    private static boolean matches(List<Listed> group, String path, String name) {
        for (Listed listed : group) {
            if (name.contains(listed.plainPart()) && listed.whole().get().matches(foldedFolderOf(path) + name, true)) {
                return true;
            }
        }
        return false;
    }

    /** With a slash at its end, and none at its start. */
    private static String foldedFolderOf(String path) {
        String folded = UnicodeNames.foldedPath(path);
        return folded.substring(0, folded.lastIndexOf('/') + 1).replaceFirst("^/", "");
    }
}
