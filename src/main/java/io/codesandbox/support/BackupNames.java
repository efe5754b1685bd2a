package io.codesandbox.support;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What editors, people and file managers add to the name of a copy. */
public final class BackupNames {
    private static final List<String> MIDDLE_WORDS = List.of("bak", "backup", "old", "orig", "copy");
    private static final Set<String> WORDS = Stream.concat(
                    MIDDLE_WORDS.stream(),
                    Stream.of("bkp", "original", "save", "saved", "prev", "previous", "tmp", "swo", "swp"))
            .collect(Collectors.toUnmodifiableSet());

    private static final Pattern AT_THE_END =
            Pattern.compile("(?:~|\\.~\\d+~|[._-](?:" + String.join("|", WORDS) + ")\\d*|[._-]\\d+)\\z");
    /** What may also go before the extension. */
    private static final Pattern IN_THE_MIDDLE = Pattern.compile(
            "(?: - copy| copy| ?\\(\\d+\\)| \\d+|[._-](?:" + String.join("|", MIDDLE_WORDS) + "))(?=\\.[^.]*\\z|\\z)");

    private static final Pattern EDITORS_OWN = Pattern.compile("#(.+)#|\\.(.+)\\.sw[op]");

    private BackupNames() {}

    /** The name that this one, in lower case, would be a backup of, or an empty one. */
    public static String originalOf(String name) {
        if (isSign(name.charAt(0))) {
            Matcher editors = EDITORS_OWN.matcher(name);
            if (editors.matches()) {
                return requireNonNullElse(editors.group(1), editors.group(2));
            }
        }
        if (possibleAddition(name, 0) < 0) {
            return "";
        }
        return without(AT_THE_END, name).or(() -> without(IN_THE_MIDDLE, name)).orElse("");
    }

    private static Optional<String> without(Pattern addition, String name) {
        for (int start = possibleAddition(name, 0); start >= 0; start = possibleAddition(name, start + 1)) {
            Matcher added = addition.matcher(name).region(start, name.length());
            if (added.lookingAt()) {
                return Optional.of(name.substring(0, start) + name.substring(added.end()));
            }
        }
        return Optional.empty();
    }

    /**
     * The place of the next sign that one of the words follows, or no letter; -1 if there is none. Trying the patterns
     * everywhere would be a tenth of an import's time.
     */
    private static int possibleAddition(String name, int from) {
        for (int start = from; start < name.length(); start++) {
            if (isSign(name.charAt(start))) {
                int end = start + 1;
                while (end < name.length() && Character.isLetter(name.charAt(end))) {
                    end++;
                }
                if (end == start + 1 || WORDS.contains(name.substring(start + 1, end))) {
                    return start;
                }
            }
        }
        return -1;
    }

    private static boolean isSign(char character) {
        return !Character.isLetterOrDigit(character);
    }
}
