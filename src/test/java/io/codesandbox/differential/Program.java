package io.codesandbox.differential;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A program whose results are compared. Comment lines in its source steer that, as docs/testing.md describes.
 *
 * @param mainFile the name that the source has in the workspace, such as main.py
 * @param sideFiles the text of the other files in the workspace, by path
 */
record Program(String name, String mainFile, String source, Map<String, String> sideFiles) {
    private static final Pattern DIRECTIVE = Pattern.compile("(?m)^(?:#|//) differential: (.*)$");
    private static final Pattern KNOWN_DIRECTIVE =
            Pattern.compile("everywhere|value .+|stdin .+|not (file|command|cell|one-shot), because .+");
    private static final Pattern CELL_BREAK = Pattern.compile("(?m)^(?:#|//) %%\\n");

    Program {
        for (String directive : directives(source)) {
            if (!KNOWN_DIRECTIVE.matcher(directive).matches()) {
                throw new IllegalArgumentException(name + " has an unknown directive: " + directive);
            }
        }
    }

    List<String> cells() {
        return List.of(CELL_BREAK.split(source));
    }

    /** How its last value is shown, if it ends in one. */
    Optional<String> value() {
        return argumentOf("value ");
    }

    String stdin() {
        return argumentOf("stdin ").orElse("");
    }

    boolean runsEverywhere() {
        return directives(source).contains("everywhere");
    }

    /** Nothing can put files into a one-shot run's workspace. */
    boolean canRunAs(Way.Form form) {
        return argumentOf("not " + form + ",").isEmpty() && (form != Way.Form.ONE_SHOT || sideFiles.isEmpty());
    }

    private Optional<String> argumentOf(String start) {
        return directives(source).stream()
                .filter(directive -> directive.startsWith(start))
                .map(directive -> directive.substring(start.length()).replace("\\n", "\n"))
                .findFirst();
    }

    private static List<String> directives(String source) {
        return DIRECTIVE
                .matcher(source)
                .results()
                .map((MatchResult found) -> found.group(1))
                .toList();
    }
}
