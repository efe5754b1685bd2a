package io.codesandbox.environment;

import io.codesandbox.environment.ecosystems.Ecosystem;
import io.codesandbox.model.Labels;
import io.codesandbox.support.Sha256;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** How a project's image is named, and what its programs need. */
public final class ProjectImages {
    /** The same in every such image. Nothing of the toolbox's is on the PATH. */
    public static final Map<String, String> VARIABLES = variables();

    static final String MANIFESTS = Labels.PREFIX + "manifests";
    static final String PLAN = Labels.PREFIX + "plan";
    static final String GROUPS = Labels.PREFIX + "groups";

    private ProjectImages() {}

    private static Map<String, String> variables() {
        Map<String, String> all = new TreeMap<>();
        all.put(
                "PATH",
                "/opt/project/venv/bin:/opt/toolchains/bin:/opt/project/conda/bin:/usr/local/bin:/usr/bin:/bin");
        Ecosystem.all().forEach(ecosystem -> all.putAll(ecosystem.variables()));
        return Collections.unmodifiableMap(all);
    }

    /** {@code folder}: a real path. */
    static String idOf(Path folder) {
        return Sha256.of(folder.toString()).substring(0, 24);
    }

    static String nameOf(Path folder) {
        return Labels.PROJECT_IMAGE + ":" + idOf(folder);
    }
}
