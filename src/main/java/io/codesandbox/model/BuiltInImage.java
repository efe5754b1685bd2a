package io.codesandbox.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An image that {@code setup} builds. .ci/scan-images reads the names of the constants here.
 *
 * @param dockerfile in containers/
 * @param contents what it offers, in words for the model
 * @param preloads the modules that a spare's interpreter imports while it waits
 */
public record BuiltInImage(
        String id, String dockerfile, String contents, List<Language> languages, Map<Language, List<String>> preloads)
        implements SandboxImage {

    public static final BuiltInImage JAVASCRIPT = new BuiltInImage(
            "javascript",
            "Dockerfile.nodejs",
            "Node.js 22 with its standard library and no npm packages",
            List.of(Language.JAVASCRIPT),
            Map.of());

    public static final BuiltInImage PYTHON = new BuiltInImage(
            "python",
            "Dockerfile.python",
            "Python 3.13 with numpy, pandas, scipy, matplotlib and scikit-learn",
            List.of(Language.PYTHON),
            Map.of(Language.PYTHON, List.of("numpy", "pandas", "matplotlib.pyplot", "sklearn")));

    /** Smallest first. */
    public static final List<BuiltInImage> ALL = List.of(JAVASCRIPT, PYTHON);

    public static Optional<BuiltInImage> named(String id) {
        return ALL.stream().filter(image -> image.id.equalsIgnoreCase(id)).findFirst();
    }

    /** The smallest that holds the language. */
    public static BuiltInImage of(Language language) {
        return ALL.stream()
                .filter(image -> image.languages.contains(language))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public String reference() {
        return "code-sandbox-mcp-" + id + ":" + Labels.CURRENT_RUNTIME_VERSION;
    }

    /** The name of the sandbox profile that comes with it. */
    public String profileName() {
        return id + "-offline";
    }
}
