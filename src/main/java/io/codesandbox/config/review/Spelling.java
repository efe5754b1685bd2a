package io.codesandbox.config.review;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells a slip of the fingers from another word. Case and punctuation do not count. */
final class Spelling {
    static final int MOST_SLIPS = 2;
    private static final int LONG_WORD = 8;
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^\\p{L}\\p{N}]");

    private Spelling() {}

    /** In lower case, with only its letters and digits. */
    static String plain(String text) {
        return String.join("", words(text));
    }

    /** The same with its words in alphabetical order, by which sessions-max is max-sessions. */
    static String sorted(String text) {
        return words(text).stream().sorted().collect(Collectors.joining());
    }

    static List<String> words(String text) {
        return List.of(BETWEEN_WORDS.split(text.toLowerCase(Locale.ROOT), -1));
    }

    /** How many slips a word can take and still be told from others. */
    static int tolerance(String word) {
        return plain(word).length() < LONG_WORD ? 1 : MOST_SLIPS;
    }

    static boolean isNear(String typed, String word) {
        return isWithin(tolerance(word), plain(typed), plain(word));
    }

    /** A slip is a letter that was added, dropped, changed or swapped with the next. */
    static boolean isWithin(int slips, String typed, String word) {
        int same = Arrays.mismatch(typed.toCharArray(), word.toCharArray());
        if (same < 0 || slips == 0 || same == Math.min(typed.length(), word.length())) {
            return typed.equals(word) || (slips > 0 && Math.abs(typed.length() - word.length()) <= slips);
        }
        boolean swapped = typed.regionMatches(same, word, same + 1, 1) && word.regionMatches(same, typed, same + 1, 1);
        return isWithin(slips - 1, typed.substring(same + 1), word.substring(same))
                || isWithin(slips - 1, typed.substring(same), word.substring(same + 1))
                || isWithin(slips - 1, typed.substring(same + 1), word.substring(same + 1))
                || (swapped && isWithin(slips - 1, typed.substring(same + 2), word.substring(same + 2)));
    }

    /** A name that the user typed, fit for one line of a terminal. */
    static String shown(String typed) {
        return typed.substring(0, Math.min(typed.length(), 100)).replaceAll("\\p{C}", "?");
    }
}
