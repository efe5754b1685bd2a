package io.codesandbox.project;

import io.codesandbox.support.Utf8;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The spellings that one name can have. A model types "ü" as one character, and macOS may have stored it as two. */
public final class UnicodeNames {
    private static final Pattern IGNORABLE = Pattern.compile("\\p{Cf}");

    private UnicodeNames() {}

    static boolean isAscii(String name) {
        return Utf8.size(name) == name.length();
    }

    public static String composed(String name) {
        return isAscii(name) ? name : Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    static String decomposed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFD);
    }

    /** Equal for any two names that the most forgiving file system takes for one. */
    public static String folded(String name) {
        if (isAscii(name)) {
            return name.toLowerCase(Locale.ROOT);
        }
        return IGNORABLE
                .matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
                .replaceAll("")
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT);
    }

    /** A path, folded and without the ends of names that Windows drops: it takes "a. " and "a:stream" for "a". */
    public static String foldedPath(String path) {
        String folded = folded(path);
        boolean plain = !(folded.contains(":")
                || folded.contains("./")
                || folded.contains(" /")
                || folded.endsWith(".")
                || folded.endsWith(" "));
        return plain
                ? folded
                : Stream.of(folded.split("/", -1))
                        .map(UnicodeNames::withoutDroppedEnd)
                        .collect(Collectors.joining("/"));
    }

    private static String withoutDroppedEnd(String name) {
        int end = name.contains(":") ? name.indexOf(':') : name.length();
        while (end > 0 && (name.charAt(end - 1) == '.' || name.charAt(end - 1) == ' ')) {
            end--;
        }
        return end == 0 ? name : name.substring(0, end);
    }
}
