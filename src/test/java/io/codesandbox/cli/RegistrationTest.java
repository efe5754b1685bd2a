package io.codesandbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class RegistrationTest {
    private static final Path LAUNCHER = Path.of("it's here");

    private static List<String> entries(String lines) {
        return lines.lines()
                .filter(line -> line.contains("{"))
                .map(line -> JsonMapper.shared()
                        .readTree(line.substring(line.indexOf('{')))
                        .at("/mcpServers/code-sandbox")
                        .toString())
                .toList();
    }

    @Test
    void posixLinesAreQuotedForAShell() {
        String lines = Registration.lines(LAUNCHER, false, false);
        assertThat(lines)
                .contains(
                        "codex mcp add code-sandbox -- 'it'\\''s here'\n",
                        "claude mcp add --scope user code-sandbox -- 'it'\\''s here'\n",
                        "gemini mcp add --scope user code-sandbox 'it'\\''s here'\n");
        assertThat(entries(lines)).containsExactly("{\"command\":\"it's here\",\"args\":[]}");
    }

    @Test
    void windowsLinesGoThroughCmdAndAreQuotedForPowerShell() {
        String lines = Registration.lines(LAUNCHER, true, false);
        assertThat(lines).contains("codex mcp add code-sandbox '--' cmd /c 'it''s here'\n");
        assertThat(entries(lines)).containsExactly("{\"command\":\"cmd\",\"args\":[\"/c\",\"it's here\"]}");
    }

    @Test
    void theAgentProfileComesFirstAndTheLockedDownOneSecond() {
        String lines = Registration.lines(Path.of("run"), false, true);
        assertThat(lines)
                .containsSubsequence(
                        "claude mcp add --scope user code-sandbox -- run --spring.profiles.active=agent\n",
                        "claude mcp add --scope user code-sandbox -- run\n");
        assertThat(entries(lines))
                .containsExactly(
                        "{\"command\":\"run\",\"args\":[\"--spring.profiles.active=agent\"]}",
                        "{\"command\":\"run\",\"args\":[]}");
    }
}
