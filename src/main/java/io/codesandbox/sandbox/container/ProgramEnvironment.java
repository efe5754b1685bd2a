package io.codesandbox.sandbox.container;

import io.codesandbox.config.Policies;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.CustomImage;
import io.codesandbox.model.Language;
import io.codesandbox.model.PreparedImage;
import io.codesandbox.model.SandboxProfile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The whole environment of a program. Nothing of the server's, the engine's or the supervisor's is inherited. */
final class ProgramEnvironment {
    /** Numeric libraries otherwise start a thread for each of the host's cores, and the CPU limit throttles them. */
    private static final List<String> THREAD_COUNTS = List.of(
            "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "PYTHON_CPU_COUNT");

    private ProgramEnvironment() {}

    static Map<String, String> of(
            SandboxProfile profile, ContainerEngine.Image image, Policies.Code code, String timeZone) {
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("PATH", "/usr/local/bin:/usr/bin:/bin");
        variables.put("LANG", "C.UTF-8");
        variables.putAll(image.environment());
        if (profile.image() instanceof BuiltInImage builtIn) {
            variables.putAll(builtIn.environment());
        }
        variables.putAll(profile.additions().environment());
        if (profile.image() instanceof PreparedImage prepared) {
            variables.putAll(prepared.environment());
        }
        variables.put("HOME", "/tmp");
        variables.put("TMPDIR", "/tmp");
        addTimeZone(variables, timeZone, !(profile.image() instanceof CustomImage));
        for (Language language : profile.languages()) {
            variables.putAll(language.environment());
            language.searchPaths()
                    .forEach((name, folder) -> variables.merge(name, folder, (others, first) -> first + ":" + others));
        }
        if (code.richValues()) {
            variables.put("SANDBOX_RICH_VALUES", "1"); // for the drivers
        }
        if (profile.languages().stream().anyMatch(language -> language.has(Language.Trait.NUMERIC_THREADS))) {
            String threads =
                    Long.toString(Math.max(1, Math.round(profile.resources().cpus())));
            THREAD_COUNTS.forEach(name -> variables.put(name, threads));
        }
        return variables;
    }

    /** A built-in image is on UTC. A custom one may be set to any zone, and may lack the zones' rules. */
    private static void addTimeZone(Map<String, String> variables, String zone, boolean builtIn) {
        if (!zone.equals("UTC")) {
            variables.put("TZ", zone);
        }
        if (!builtIn) {
            variables.putIfAbsent("TZ", zone);
            variables.putIfAbsent("TZDIR", "/.sandbox/zoneinfo");
        }
    }
}
