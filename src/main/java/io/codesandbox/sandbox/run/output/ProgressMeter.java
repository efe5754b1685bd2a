package io.codesandbox.sandbox.run.output;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells two states of a progress meter from two records of data, where only a carriage return lies between them. */
final class ProgressMeter {
    /** "3/10" or "3 of 10", but not a part of a date or a path. */
    private static final Pattern COUNT =
            Pattern.compile("(?<![\\d/.])(\\d{1,15}+)(?: ?/ ?| of )(\\d{1,15}+)(?![\\d/])");

    private static final Pattern PERCENTAGE = Pattern.compile("(?<![\\d.])(\\d{1,3}+(?:\\.\\d{1,15}+)?+) ?%");
    /** The time spent, as tqdm and its imitators give it. */
    private static final Pattern CLOCK = Pattern.compile(" \\[\\d{1,3}+(?::\\d\\d){1,2}[<,]");
    /** What parts a table's fields. In a sentence, a space follows a comma. */
    private static final Pattern FIELDS = Pattern.compile("\\t|[,;]\\S");
    /** A bar's blocks and a spinner's dots, which are U+2500 to U+28FF, as bytes; and all ASCII but its letters. */
    private static final Pattern NOT_WORDING =
            Pattern.compile("\\xe2[\\x94-\\xa3].|[^A-Za-z\\x80-\\xff]++", Pattern.DOTALL);

    private ProgressMeter() {}

    /**
     * Data can show any one sign of a meter, so it takes two, and all three where the text has fields.
     *
     * @param beganWithReturn the line's first state came after a carriage return
     */
    static boolean redraws(String earlier, String later, boolean beganWithReturn) {
        if (earlier.isBlank()) {
            return beganWithReturn;
        }
        if (later.isBlank()) { // a meter wipes itself with spaces
            return beganWithReturn && advances(earlier, earlier);
        }
        int needed = FIELDS.matcher(earlier).find() ? 3 : 2;
        int signs = (beganWithReturn ? 1 : 0) + (advances(earlier, later) ? 1 : 0);
        return signs >= needed || (signs + 1 == needed && wording(earlier).equals(wording(later)));
    }

    private static boolean advances(String earlier, String later) {
        if (CLOCK.matcher(earlier).find() && CLOCK.matcher(later).find()) {
            return true;
        }
        Matcher before = COUNT.matcher(earlier);
        Matcher after = COUNT.matcher(later);
        while (before.find() && after.find()) {
            if (before.group(2).equals(after.group(2))
                    && number(before, 1) <= number(after, 1)
                    && number(after, 1) <= number(after, 2)) {
                return true;
            }
        }
        before = PERCENTAGE.matcher(earlier);
        after = PERCENTAGE.matcher(later);
        return before.find() && after.find() && number(before, 1) <= number(after, 1) && number(after, 1) <= 100;
    }

    private static double number(Matcher match, int group) {
        return Double.parseDouble(match.group(group));
    }

    private static String wording(String state) {
        return NOT_WORDING.matcher(state).replaceAll("");
    }
}
