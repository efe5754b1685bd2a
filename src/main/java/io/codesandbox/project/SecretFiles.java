package io.codesandbox.project;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.WorkspacePath;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.function.SingletonSupplier;

/** The names that usually hold secrets, and their backups. Each pattern is for the end of a path, at any depth. */
final class SecretFiles {
    /** What editors, people and file managers add to the end of a copy's name, after a sign. */
    private static final String[] BACKUP_WORDS = {
        "bak",
        "backup",
        "bkp",
        "old",
        "orig",
        "original",
        "save",
        "saved",
        "copy",
        "prev",
        "previous",
        "tmp",
        "swo",
        "swp"
    };

    private static final Pattern BACKUP_END =
            Pattern.compile("(?:~|\\.~\\d+~|[._-](?:" + String.join("|", BACKUP_WORDS) + ")\\d*|[._-]\\d+)\\z");
    /** The same, where it goes before the extension. */
    private static final Pattern BACKUP_MIDDLE = Pattern.compile(
            "(?: - copy| copy| ?\\(\\d+\\)| \\d+|[._-](?:bak|backup|old|orig|copy))(?=\\.[^.]*\\z|\\z)");

    private static final Pattern EDITORS_OWN = Pattern.compile("#(.+)#|\\.(.+)\\.sw[op]");
    private static final int MAX_BACKUP_ENDS = 6;

    /**
     * @param plainPart text that the last name must have in it, which rules out most at little cost
     * @param whole made at its first use, so that a server starts without JGit
     */
    private record Listed(String plainPart, Supplier<PathPattern> whole) {}

    /** An import asks about every name, so a pattern with a plain last name is only tried on entries of that name. */
    private final Map<String, List<Listed>> byLastName = new HashMap<>();

    private final List<Listed> withWildEnd = new ArrayList<>();

    SecretFiles(List<String> patterns) {
        patterns.stream().filter(text -> !text.isBlank()).forEach(this::add);
    }

    private void add(String text) {
        String pattern = UnicodeNames.folded(text.replace('\\', '/')).replaceAll("^(\\.?/)+|(/\\.?)+$", "");
        String last = WorkspacePath.nameOf(pattern);
        List<Listed> group =
                last.matches("[^*?\\[]*") ? byLastName.computeIfAbsent(last, name -> new ArrayList<>()) : withWildEnd;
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
            name = originalOf(name);
        }
        return false;
    }

    /** Whether the folder is on the list, or one above it is. */
    boolean covers(Path folder) {
        return Stream.iterate(folder, Objects::nonNull, Path::getParent)
                .anyMatch(each -> names(HostFolder.slashed(each)));
    }

    /** The name that this one would be a backup of, or an empty one. */
    private static String originalOf(String name) {
        if (isSign(name.charAt(0))) {
            Matcher editors = EDITORS_OWN.matcher(name);
            if (editors.matches()) {
                return requireNonNullElse(editors.group(1), editors.group(2));
            }
        }
        return without(BACKUP_END, name).or(() -> without(BACKUP_MIDDLE, name)).orElse("");
    }

    private static Optional<String> without(Pattern addition, String name) {
        for (int start = 0; start < name.length(); start++) {
            if (mayStartAddition(name, start)) {
                Matcher added = addition.matcher(name).region(start, name.length());
                if (added.lookingAt()) {
                    return Optional.of(name.substring(0, start) + name.substring(added.end()));
                }
            }
        }
        return Optional.empty();
    }

    /** A sign, and then one of the words or no letter. Trying the patterns everywhere would be a tenth of an import's time. */
    private static boolean mayStartAddition(String name, int start) {
        if (!isSign(name.charAt(start))) {
            return false;
        }
        for (String word : BACKUP_WORDS) {
            if (name.startsWith(word, start + 1)) {
                return true;
            }
        }
        return start + 1 == name.length() || !Character.isLetter(name.charAt(start + 1));
    }

    private static boolean isSign(char character) {
        return !Character.isLetterOrDigit(character);
    }

    /** Whether an entry of that folded name would be listed, if it stood beside the one at {@code path}. */
    private boolean matches(String path, String name) {
        List<Listed> ofName = byLastName.get(name);
        return (ofName != null && matches(ofName, path, name)) || matches(withWildEnd, path, name);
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
