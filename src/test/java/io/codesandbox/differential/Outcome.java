package io.codesandbox.differential;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a run of a program gave.
 *
 * @param files the workspace afterwards, with a character for each byte
 */
record Outcome(int exitCode, String stdout, String stderr, Map<String, String> files) {
    private static final int QUOTED_CHARACTERS = 300;

    /** How this differs from what the plain interpreter gave. */
    List<String> differencesFrom(Outcome plain, Interpreter interpreter, Program program, Way way) {
        List<String> found = new ArrayList<>();
        if (exitCode != plain.exitCode) {
            found.add("the exit code is %d, not %d; stderr is %s".formatted(exitCode, plain.exitCode, quote(stderr)));
        }
        compareLines("stdout", stdout, plain.stdoutWithValue(program, way), found);
        compare("the exception", exception(interpreter), plain.exception(interpreter), found);
        // A traceback or a warning names the file, which a cell does not have.
        if (plain.exception(interpreter) == null && !plain.stderr.contains(program.mainFile())) {
            compareLines("stderr", withoutProcessIds(stderr), withoutProcessIds(plain.stderr), found);
        }
        // The files of a one-shot run are gone before anyone can see them.
        if (way.form() != Way.Form.ONE_SHOT) {
            Set<String> paths = new TreeSet<>(files.keySet());
            paths.addAll(plain.files.keySet());
            paths.removeIf(path -> path.equals(program.mainFile()) || path.contains("__pycache__/"));
            paths.forEach(path -> compare("the file " + path, files.get(path), plain.files.get(path), found));
        }
        return found;
    }

    /** A last value is all that may be added, and it has a line of its own. */
    private String stdoutWithValue(Program program, Way way) {
        String lineEnd = stdout.isEmpty() || stdout.endsWith("\n") ? "" : "\n";
        return program.value()
                .filter(value -> way.showsLastValue())
                .map(value -> stdout + lineEnd + value + "\n")
                .orElse(stdout);
    }

    private String exception(Interpreter interpreter) {
        Matcher matcher = interpreter.exception.matcher(stderr);
        return matcher.find() ? matcher.group(1) : null;
    }

    private static String withoutProcessIds(String text) {
        return text.replaceAll("\\(node:\\d+\\)", "(node)");
    }

    private static void compareLines(String stream, String actual, String expected, List<String> found) {
        String[] actualLines = actual.split("(?<=\n)");
        String[] expectedLines = expected.split("(?<=\n)");
        int line = Arrays.mismatch(actualLines, expectedLines);
        if (line >= 0) {
            compare(
                    "line %d of %s".formatted(line + 1, stream),
                    line < actualLines.length ? actualLines[line] : null,
                    line < expectedLines.length ? expectedLines[line] : null,
                    found);
        }
    }

    private static void compare(String what, String actual, String expected, List<String> found) {
        if (!Objects.equals(actual, expected)) {
            found.add("%s is %s, not %s".formatted(what, quote(actual), quote(expected)));
        }
    }

    private static String quote(String text) {
        if (text == null) {
            return "absent";
        }
        return JsonMapper.shared()
                .writeValueAsString(
                        text.length() > QUOTED_CHARACTERS ? text.substring(0, QUOTED_CHARACTERS) + "..." : text);
    }
}
