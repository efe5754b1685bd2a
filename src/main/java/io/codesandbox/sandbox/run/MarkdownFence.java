package io.codesandbox.sandbox.run;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The fence that a model may leave around code. In that place, it is part of no program that works. */
public final class MarkdownFence {
    /** A "#!" line is valid only as the first, so it goes too. */
    private static final Pattern OPENING =
            Pattern.compile("\\s*+(?:`{3,}+|~{3,}+)[ \\t]*+[\\w+.{}-]*+[ \\t]*+\\r?\\n(?:#![^\\n]*+)?");

    private static final Pattern CLOSING = Pattern.compile("[ \\t]*+(?:`{3,}+|~{3,}+)");

    /** The body of a cell magic such as %%writefile is any text, which may well end in a fence of its own. */
    private static final Pattern TEXT_CELL =
            Pattern.compile("(?:\\s|#[^\\n]*+)*+%%(?!(?:time|timeit|capture|prun)\\b)");

    private MarkdownFence() {}

    /** Every other line keeps its number. */
    public static String remove(String code) {
        Matcher opening = OPENING.matcher(code);
        boolean opened = opening.lookingAt();
        if (!opened && TEXT_CELL.matcher(code).lookingAt()) {
            return code;
        }
        String rest = opened ? opening.group().replaceAll("[^\\n]", "") + code.substring(opening.end()) : code;
        String stripped = rest.stripTrailing();
        int lastLine = stripped.lastIndexOf('\n') + 1;
        return CLOSING.matcher(stripped).region(lastLine, stripped.length()).matches()
                ? stripped.substring(0, lastLine)
                : rest;
    }
}
