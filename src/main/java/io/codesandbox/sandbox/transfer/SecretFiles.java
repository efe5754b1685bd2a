package io.codesandbox.sandbox.transfer;

import io.codesandbox.support.Utf8;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names that usually hold secrets. Names are compared as the most forgiving file system would compare them. */
final class SecretFiles {
    static final String REASON = "usually holds secrets";

    private static final Pattern IGNORABLE = Pattern.compile("\\p{Cf}");

    /** A last name with no wildcard in it, after the pattern's last slash. */
    private static final Pattern PLAIN_END = Pattern.compile("/(?!\\.\\z)([^/\\\\*?\\[{}]+)\\z");

    /** An import asks about every name, so a pattern with a plain last name is only tried on entries of that name. */
    private final Map<String, List<Glob>> byLastName = new HashMap<>();

    private final List<Glob> withWildEnd = new ArrayList<>();

    /** Each pattern is matched against a path's last names, at any depth. */
    SecretFiles(List<String> patterns) {
        patterns.stream().filter(text -> !text.isBlank()).forEach(text -> add("**/" + fold(text)));
    }

    private void add(String pattern) {
        Matcher end = PLAIN_END.matcher(pattern);
        List<Glob> group =
                end.find() ? byLastName.computeIfAbsent(end.group(1), name -> new ArrayList<>()) : withWildEnd;
        group.add(Glob.of(pattern, "secret-files"));
    }

    /** Whether this very entry is on the list, whatever its folders are. */
    boolean names(Path entry) {
        Path last = entry.getFileName();
        return last != null && mayEndWith(folded(last.toString())) && matches(folded(entry));
    }

    /** Whether the entry is on the list, or one of its folders below the first {@code depth} is. */
    boolean covers(Path entry, int depth) {
        List<String> names = folded(entry);
        return IntStream.rangeClosed(depth + 1, names.size()).anyMatch(count -> matches(names.subList(0, count)));
    }

    /** Rules out most entries before their folders' names are folded. */
    private boolean mayEndWith(String name) {
        for (Glob pattern : withWildEnd) {
            if (pattern.mayEndWith(name)) {
                return true;
            }
        }
        return byLastName.containsKey(name);
    }

    private boolean matches(List<String> names) {
        List<Glob> named = byLastName.getOrDefault(names.get(names.size() - 1), List.of());
        return Stream.concat(named.stream(), withWildEnd.stream()).anyMatch(pattern -> pattern.matches(names));
    }

    private static List<String> folded(Path path) {
        List<String> names = new ArrayList<>();
        path.forEach(name -> names.add(folded(name.toString())));
        return names;
    }

    private static String folded(String name) {
        return withoutDroppedEnd(fold(name));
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
