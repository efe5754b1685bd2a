package io.codesandbox.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Everything that differs between languages.
 *
 * @param contents what the built-in image offers, in words for the model
 * @param command runs a file when its path is appended
 * @param snippetFile where a one-shot run's code is written
 * @param snippetCommand runs that file as a script when its path is appended
 * @param snippetSearchPaths folders that a one-shot run has first in these variables
 * @param cellCommand starts the live interpreter
 * @param preloads what a spare's interpreter imports from the built-in image while it waits
 * @param numericThreads whether its libraries need to be told the CPU limit
 * @param missingModule matches the interpreter's complaint about an import
 * @param outOfMemory matches the interpreter's last words when it hits the memory limit before the kernel does
 */
public record Language(
        String id,
        String dockerfile,
        String contents,
        List<String> command,
        List<String> extensions,
        String snippetFile,
        List<String> snippetCommand,
        Map<String, String> snippetSearchPaths,
        List<String> cellCommand,
        List<String> preloads,
        Map<String, String> environment,
        boolean numericThreads,
        boolean drawsFigures,
        Pattern missingModule,
        Pattern outOfMemory) {

    public static final Language JAVASCRIPT = new Language(
            "javascript",
            "Dockerfile.nodejs",
            "Node.js 22 with its standard library and no npm packages",
            List.of("node", "--disable-proto=throw"),
            List.of(".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"),
            "main.cjs",
            List.of("node", "--disable-proto=throw", "/.sandbox/drivers/script.cjs"),
            Map.of(),
            List.of("node", "--disable-proto=throw", "--expose-internals", "/.sandbox/drivers/cells.cjs"),
            List.of(),
            Map.of(),
            false,
            false,
            Pattern.compile("Cannot find (?:module|package) '[^./]"),
            Pattern.compile("FATAL ERROR: .{0,200}JavaScript heap out of memory"));

    public static final Language PYTHON = new Language(
            "python",
            "Dockerfile.python",
            "Python 3.13 with numpy, pandas, scipy, matplotlib and scikit-learn",
            List.of("python3"),
            List.of(".py"),
            "main.py",
            List.of("python3"),
            Map.of("PYTHONPATH", "/.sandbox/drivers"),
            List.of("python3", "/.sandbox/drivers/cells.py"),
            List.of("numpy", "pandas", "matplotlib.pyplot", "sklearn"),
            Map.of("PYTHONUNBUFFERED", "1", "PYTHONDONTWRITEBYTECODE", "1", "PYTHONUTF8", "1"),
            true,
            true,
            Pattern.compile("ModuleNotFoundError: No module named"),
            Pattern.compile("_ArrayMemoryError: Unable to allocate .{0,300}+\\s*+\\z"));

    public static final List<Language> ALL = List.of(JAVASCRIPT, PYTHON);

    public static Optional<Language> named(String id) {
        return ALL.stream().filter(language -> language.id.equalsIgnoreCase(id)).findFirst();
    }

    /** The language ids, for messages. */
    public static String choices() {
        return ALL.stream().map(Language::id).collect(Collectors.joining(" or "));
    }

    public String builtInProfile() {
        return id + "-offline";
    }

    public String builtInImage() {
        return "code-sandbox-mcp-" + id + ":" + Labels.CURRENT_RUNTIME_VERSION;
    }
}
