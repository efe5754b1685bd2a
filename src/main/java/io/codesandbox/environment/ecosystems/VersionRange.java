package io.codesandbox.environment.ecosystems;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The versions of an interpreter that a project allows, as npm, Poetry or Python's packaging writes them. */
record VersionRange(String text) {
    private static final Pattern CLAUSE =
            Pattern.compile("(\\^|~=?|[<>!]=?|={1,3})?\\s*v?(\\d{1,4}(?:\\.\\d{1,4}){0,2})[\\w.*+-]*");

    /** The first series, such as 3.12 or 22, of which some release is allowed. */
    Optional<String> firstAllowed(List<String> series) {
        return series.stream().filter(this::allowsSomeOf).findFirst();
    }

    private boolean allowsSomeOf(String series) {
        Stream<String> named = CLAUSE.matcher(text).results().map(clause -> clause.group(2));
        return Stream.concat(Stream.of(series, series + ".999.999"), named.filter(one -> one.startsWith(series + ".")))
                .map(version -> Arrays.copyOf(numbers(version), 3))
                .anyMatch(this::allows);
    }

    private boolean allows(int[] version) {
        return Stream.of(text.replaceAll("(\\S+) - (\\S+)", ">=$1 <=$2").split("\\|+", -1))
                .anyMatch(alternative -> CLAUSE.matcher(alternative)
                        .results()
                        .allMatch(clause ->
                                holds(version, requireNonNullElse(clause.group(1), "="), numbers(clause.group(2)))));
    }

    private static boolean holds(int[] version, String operator, int[] bound) {
        int order = compare(version, bound, bound.length);
        return switch (operator) {
            case ">=" -> order >= 0;
            case ">" -> order > 0;
            case "<=" -> order <= 0;
            case "<" -> order < 0;
            case "!=" -> order != 0;
            case "^" -> order >= 0 && compare(version, bound, 1) == 0;
            case "~" -> order >= 0 && compare(version, bound, Math.min(2, bound.length)) == 0;
            case "~=" -> order >= 0 && compare(version, bound, bound.length - 1) == 0;
            default -> order == 0;
        };
    }

    private static int compare(int[] one, int[] other, int places) {
        return Arrays.compare(one, 0, places, other, 0, places);
    }

    private static int[] numbers(String version) {
        return Stream.of(version.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
    }
}
