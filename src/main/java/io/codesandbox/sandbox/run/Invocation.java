package io.codesandbox.sandbox.run;

import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.supervisor.Supervisor.Mode;
import io.codesandbox.support.Sizes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What to run. The code is a cell's, and otherwise empty. */
public record Invocation(Mode mode, List<String> argv, Map<String, String> environment, String code) {
    /** In a smaller sandbox, libraries that the code may not want would take too much of the memory. */
    private static final long PRELOAD_MEMORY = 512L * Sizes.MIB;

    public static Invocation file(Sandbox sandbox, WorkspacePath entrypoint, List<String> arguments) {
        return new Invocation(
                Mode.FILE,
                argv(sandbox.profile().language().command(), entrypoint, arguments),
                sandbox.environment(),
                "");
    }

    public static Invocation snippet(Sandbox sandbox, Map<String, String> passed) {
        Language language = sandbox.profile().language();
        Map<String, String> environment = new LinkedHashMap<>(sandbox.environment());
        environment.putAll(passed);
        language.snippetSearchPaths()
                .forEach((name, folder) -> environment.merge(name, folder, (others, first) -> first + ":" + others));
        return new Invocation(
                Mode.SNIPPET,
                argv(language.snippetCommand(), WorkspacePath.of(language.snippetFile(), "code"), List.of()),
                environment,
                "");
    }

    public static Invocation cell(Sandbox sandbox, String code) {
        return new Invocation(Mode.CELL, sandbox.profile().language().cellCommand(), sandbox.environment(), code);
    }

    /** Starts this command's interpreter ahead of time, and leaves it waiting. */
    Invocation preparation(SandboxProfile profile) {
        boolean roomy = profile.customImage() == null && profile.resources().memoryBytes() >= PRELOAD_MEMORY;
        Map<String, String> variables = new LinkedHashMap<>(environment);
        variables.put(
                "SANDBOX_PRELOAD", roomy ? String.join(" ", profile.language().preloads()) : "");
        return new Invocation(Mode.PREPARE, argv, variables, "");
    }

    private static List<String> argv(List<String> command, WorkspacePath file, List<String> arguments) {
        return Stream.of(command, List.of("/workspace/" + file.value()), arguments)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public String toString() {
        return "Invocation";
    }
}
