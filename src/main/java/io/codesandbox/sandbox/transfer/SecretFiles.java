package io.codesandbox.sandbox.transfer;

import io.codesandbox.support.Utf8;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The names that usually hold secrets. Names are compared as the most forgiving file system would compare them. */
final class SecretFiles {
    static final String REASON = "usually holds secrets";

    private static final Pattern IGNORABLE = Pattern.compile("\\p{Cf}");

    private final List<Glob> patterns;

    /** Each pattern is matched against a path's last names, at any depth. */
    SecretFiles(List<String> patterns) {
        this.patterns = patterns.stream()
                .filter(text -> !text.isBlank())
                .map(text -> Glob.of("**/" + fold(text), "secret-files"))
                .toList();
    }

    /** Whether this very entry is on the list, whatever its folders are. */
    boolean names(Path entry) {
        return !patterns.isEmpty() && matches(folded(entry));
    }

    /** Whether the entry is on the list, or one of its folders below the first {@code depth} is. */
    boolean covers(Path entry, int depth) {
        List<String> names = folded(entry);
        return IntStream.rangeClosed(depth + 1, names.size()).anyMatch(count -> matches(names.subList(0, count)));
    }

    private boolean matches(List<String> names) {
        for (Glob pattern : patterns) {
            if (pattern.matches(names)) {
                return true;
            }
        }
        return false;
    }

    private static List<String> folded(Path path) {
        List<String> names = new ArrayList<>();
        path.forEach(name -> names.add(withoutDroppedEnd(fold(name.toString()))));
        return names;
    }

    private static String fold(String name) {
        String plain = Utf8.size(name) == name.length()
                ? name
                : IGNORABLE
                        .matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
                        .replaceAll("");
        return plain.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }

    /** Windows, and its disks under WSL, take "a. " and "a:stream" for "a". */
    private static String withoutDroppedEnd(String name) {
        int end = name.contains(":") ? name.indexOf(':') : name.length();
        while (end > 0 && (name.charAt(end - 1) == '.' || name.charAt(end - 1) == ' ')) {
            end--;
        }
        return name.substring(0, end);
    }
}
