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
 * @param searchPaths folders that its programs have first in these variables
 * @param outOfMemory the interpreter's complaint when it hits the memory limit before the kernel acts
 */
public record Language(
        String id,
        List<String> extensions,
        List<String> fileCommand,
        Snippet snippet,
        @Nullable List<String> cellCommand,
        Map<String, String> environment,
        Map<String, String> searchPaths,
        Set<Trait> traits,
        Pattern outOfMemory) {

    /**
     * How a one-shot run's code is run.
     *
     * @param file where the code is written
     * @param command runs that file as a script when its path is appended
     */
    public record Snippet(String file, List<String> command) {}

    /** What the server must do for some languages only. */
    public enum Trait {
        /** Its numeric libraries must be told the CPU limit. */
        NUMERIC_THREADS,
        /** Its drivers send figures. */
        FIGURES,
        /** An interpreter that waits for a snippet can become the live one instead, so a spare needs only the one. */
        SNIPPET_SPARE_TAKES_CELLS
    }

    public static final Language JAVASCRIPT = new Language(
            "javascript",
            List.of(".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"),
            List.of("node"),
            new Snippet("main.cjs", List.of("node", "/.sandbox/javascript/script.cjs")),
            List.of("node", "/.sandbox/javascript/cells.cjs"),
            Map.of(),
            Map.of(),
            Set.of(),
            Pattern.compile("FATAL ERROR: .{0,200}JavaScript heap out of memory"));

    public static final Language PYTHON = new Language(
            "python",
            List.of(".py"),
            List.of("python3"),
            new Snippet("main.py", List.of("python3", "/.sandbox/python/script.py")),
            List.of("python3", "/.sandbox/python/cells.py"),
            Map.of("PYTHONUNBUFFERED", "1", "PYTHONDONTWRITEBYTECODE", "1", "PYTHONUTF8", "1"),
            Map.of("PYTHONPATH", "/.sandbox/python"),
            Set.of(Trait.NUMERIC_THREADS, Trait.FIGURES, Trait.SNIPPET_SPARE_TAKES_CELLS),
            Pattern.compile("_ArrayMemoryError: Unable to allocate .{0,300}+\\s*+\\z"));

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
