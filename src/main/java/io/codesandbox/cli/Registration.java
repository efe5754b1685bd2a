package io.codesandbox.cli;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** The commands, printed by {@code setup}, that register the server with each client. */
final class Registration {
    static final String AGENT = "--spring.profiles.active=agent";

    private Registration() {}

    /** What each registration starts, the locked-down one last. */
    static List<List<String>> commands(Path launcher, boolean windows, boolean withAgent) {
        List<String> lockedDown = Launcher.command(launcher, windows);
        return withAgent
                ? List.of(Stream.concat(lockedDown.stream(), Stream.of(AGENT)).toList(), lockedDown)
                : List.of(lockedDown);
    }

    /** {@code withAgent}: whether to lead with the agent profile. */
    static String lines(Path launcher, boolean windows, boolean withAgent) {
        List<String> lockedDown = Launcher.command(launcher, windows);
        List<String> agent = commands(launcher, windows, true).get(0);
        String agentPart =
                "For real work, with Python, Node and a shell in one sandbox:\n" + commands(agent, windows) + "\n\n";
        return """
        Ready. Register the server with your AI CLI. Its sandboxes are always offline and isolated.

        %sLocked down, with one language in a sandbox and no shell:
        %s""".formatted(withAgent ? agentPart : "", commands(lockedDown, windows));
    }

    private static String commands(List<String> command, boolean windows) {
        String typed = command.stream()
                .map(word -> windows ? quoteForPowerShell(word) : Launcher.quoteForShell(word))
                .collect(Collectors.joining(" "));
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("command", command.get(0));
        entry.put("args", command.subList(1, command.size()));
        return """
          codex mcp add code-sandbox %1$s %2$s
          claude mcp add --scope user code-sandbox %1$s %2$s
          gemini mcp add --scope user code-sandbox %2$s
          Other clients: %3$s\
        """.formatted(
                        windows ? "'--'" : "--",
                        typed,
                        JsonMapper.shared().writeValueAsString(Map.of("mcpServers", Map.of("code-sandbox", entry))));
    }

    private static String quoteForPowerShell(String word) {
        return word.matches("[\\w/]+") ? word : "'" + word.replace("'", "''") + "'";
    }
}
