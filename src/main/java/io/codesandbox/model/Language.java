package io.codesandbox.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How to run one language's code. What is installed is the business of a {@link SandboxImage}.
 *
 * @param extensions of the files that its run tool takes
 * @param fileCommand runs a file when its path is appended
 * @param cellCommand starts the live interpreter; null for a language without cells
 * @param environment variables that its programs need
 */
public record Language(
        String id,
        List<String> extensions,
        List<String> fileCommand,
        Snippet snippet,
        @Nullable List<String> cellCommand,
        Map<String, String> environment,
        Set<Trait> traits,
        ErrorPatterns errors) {

    /**
     * How a one-shot run's code is run.
     *
     * @param file where the code is written
     * @param command runs that file as a script when its path is appended
     * @param searchPaths folders that the run has first in these variables
     */
    public record Snippet(String file, List<String> command, Map<String, String> searchPaths) {}

    /** What the server must do for some languages only. */
    public enum Trait {
        /** Its numeric libraries must be told the CPU limit. */
        NUMERIC_THREADS,
        /** Its drivers send figures. */
        FIGURES
    }

    /**
     * What to look for at the end of a failed run's stderr.
     *
     * @param missingModule the interpreter's complaint about an import
     * @param outOfMemory its complaint when it hits the memory limit before the kernel acts
     */
    public record ErrorPatterns(Pattern missingModule, Pattern outOfMemory) {}

    public static final Language JAVASCRIPT = new Language(
            "javascript",
            List.of(".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"),
            List.of("node", "--disable-proto=throw"),
            new Snippet(
                    "main.cjs", List.of("node", "--disable-proto=throw", "/.sandbox/javascript/script.cjs"), Map.of()),
            List.of("node", "--disable-proto=throw", "--expose-internals", "/.sandbox/javascript/cells.cjs"),
            Map.of(),
            Set.of(),
            new ErrorPatterns(
                    Pattern.compile("Cannot find (?:module|package) '[^./]"),
                    Pattern.compile("FATAL ERROR: .{0,200}JavaScript heap out of memory")));

    public static final Language PYTHON = new Language(
            "python",
            List.of(".py"),
            List.of("python3"),
            new Snippet("main.py", List.of("python3"), Map.of("PYTHONPATH", "/.sandbox/python")),
            List.of("python3", "/.sandbox/python/cells.py"),
            Map.of("PYTHONUNBUFFERED", "1", "PYTHONDONTWRITEBYTECODE", "1", "PYTHONUTF8", "1"),
            Set.of(Trait.NUMERIC_THREADS, Trait.FIGURES),
            new ErrorPatterns(
                    Pattern.compile("ModuleNotFoundError: No module named"),
                    Pattern.compile("_ArrayMemoryError: Unable to allocate .{0,300}+\\s*+\\z")));

    public static final List<Language> ALL = List.of(JAVASCRIPT, PYTHON);

    public static Optional<Language> named(String id) {
        return ALL.stream().filter(language -> language.id.equalsIgnoreCase(id)).findFirst();
    }

    /** The language ids, for messages. */
    public static String choices() {
        return ALL.stream().map(Language::id).collect(Collectors.joining(" or "));
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
