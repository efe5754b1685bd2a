package io.codesandbox.cli;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** How to tell each client about the server. */
final class Registration {
    private Registration() {}

    static String lines(Path launcher, boolean windows) {
        List<String> command = Launcher.command(launcher, windows);
        String typed = command.stream()
                .map(word -> windows ? quoteForPowerShell(word) : Launcher.quoteForShell(word))
                .collect(Collectors.joining(" "));
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("command", command.get(0));
        entry.put("args", command.subList(1, command.size()));
        return """
                Ready. Register the server with your AI CLI:

                Codex
                  codex mcp add code-sandbox %1$s %2$s
                  Then add `required = true` under [mcp_servers.code-sandbox] in ~/.codex/config.toml,
                  so that the first turn waits for the tools.
                Claude Code
                  claude mcp add --scope user code-sandbox %1$s %2$s
                Gemini CLI
                  gemini mcp add --scope user code-sandbox %2$s
                Other clients
                  %3$s""".formatted(
                        windows ? "'--'" : "--",
                        typed,
                        JsonMapper.shared().writeValueAsString(Map.of("mcpServers", Map.of("code-sandbox", entry))));
    }

    private static String quoteForPowerShell(String word) {
        return word.matches("[\\w/]+") ? word : "'" + word.replace("'", "''") + "'";
    }
}
