package io.codesandbox.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class RegistrationTest {
    private static final Path LAUNCHER = Path.of("it's here");

    private static JsonNode entry(String lines) {
        return JsonMapper.shared().readTree(lines.substring(lines.indexOf('{'))).at("/mcpServers/code-sandbox");
    }

    @Test
    void posixLinesAreQuotedForAShell() {
        String lines = Registration.lines(LAUNCHER, false);
        assertThat(lines)
                .contains(
                        "codex mcp add code-sandbox -- 'it'\\''s here'\n",
                        "claude mcp add --scope user code-sandbox -- 'it'\\''s here'\n",
                        "gemini mcp add --scope user code-sandbox 'it'\\''s here'\n");
        assertThat(entry(lines)).hasToString("{\"command\":\"it's here\",\"args\":[]}");
    }

    @Test
    void windowsLinesGoThroughCmdAndAreQuotedForPowerShell() {
        String lines = Registration.lines(LAUNCHER, true);
        assertThat(lines).contains("codex mcp add code-sandbox '--' cmd /c 'it''s here'\n");
        assertThat(entry(lines)).hasToString("{\"command\":\"cmd\",\"args\":[\"/c\",\"it's here\"]}");
    }
}
