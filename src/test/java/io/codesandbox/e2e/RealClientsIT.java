package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The installed server, driven by the MCP Inspector and the official TypeScript client. */
class RealClientsIT {
    private static RealClient.Installed installed;

    private final RealClient user = new RealClient(installed);

    @BeforeAll
    static void install() {
        installed = RealClient.install("clients");
    }

    @AfterEach
    void nothingIsLeft() {
        user.assertNoContainerIsLeft();
    }

    private Command inspector(String era, String... arguments) {
        return user.run(
                installed.program("mcp-inspector"),
                List.of("--cli", user.launcher, "--protocol-era", era, "--connect-timeout", "120000"),
                user.variableFlags("-e"),
                List.of(arguments));
    }

    @ParameterizedTest
    @ValueSource(strings = {"legacy", "modern"})
    void theInspectorsStrictCheckFindsNothingInAnyTool(String era) {
        user.serverVariables.put("CODE_SANDBOX_IMPORT_DIR", TestEngine.scratch().toString());
        user.serverVariables.put("CODE_SANDBOX_EXPORT_DIR", TestEngine.scratch().toString());
        Command list = inspector(era, "--method", "tools/list", "--strict");
        assertThat(JsonMapper.shared().readTree(list.succeeded()).get("tools"))
                .extracting(tool -> tool.get("name").asString())
                .contains("create_sandbox", "import_files", "export_files");
        // Findings below the severity of an error are only printed.
        assertThat(list.stderr()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"legacy", "modern"})
    void theInspectorRunsCode(String era) {
        Command call = inspector(
                era, "--method", "tools/call", "--tool-name", "run_js_code", "--tool-arg", "code=console.log(6*7)");
        JsonNode result = JsonMapper.shared().readTree(call.succeeded());
        assertThat(Box.stdout(result.get("structuredContent"))).isEqualTo("42\n");
    }

    @ParameterizedTest
    @CsvSource({"v1,2025-11-25", "legacy,2025-11-25", "auto,2026-07-28"})
    void theTypeScriptClientRunsAWholeSession(String mode, String revision) {
        String entry =
                JsonMapper.shared().writeValueAsString(Map.of("command", user.launcher, "env", user.serverVariables));
        assertThat(user.script("typescript-client.test.mjs", mode, entry).succeeded())
                .isEqualTo(revision + "\n");
        assertThat(user.audited()).hasSize(11).containsOnlyOnce("CANCELLED");
    }
}
