package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.SessionId;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.TestEngine;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The packaged jar, driven by the MCP SDK's own client. */
class SdkClientIT {
    private McpSyncClient client;

    @Test
    void aWholeSession() throws IOException {
        Map<String, String> environment = TestEngine.DOCKER.launcher().environment();
        var jar = ServerParameters.builder(TestEngine.JAVA)
                .args("-jar", TestEngine.JAR.toString())
                .env(environment)
                .build();
        try (McpSyncClient opened = McpClient.sync(new StdioClientTransport(jar, McpJsonDefaults.getMapper()))
                .initializationTimeout(Duration.ofMinutes(2))
                .requestTimeout(Duration.ofMinutes(2))
                .build()) {
            client = opened;
            McpSchema.InitializeResult hello = client.initialize();
            assertThat(hello.instructions()).contains("create_sandbox");
            assertThat(JsonMapper.shared()
                            .<JsonNode>valueToTree(hello.capabilities())
                            .propertyNames())
                    .containsExactly("tools");

            String id = call("create_sandbox", Map.of()).get("session_id").asString();
            call(
                    "write_files",
                    Map.of(
                            "session_id",
                            id,
                            "files",
                            List.of(
                                    Map.of("path", "lib/n.mjs", "content", "export default 'canary'"),
                                    Map.of(
                                            "path",
                                            "a.mjs",
                                            "content",
                                            "import n from './lib/n.mjs'; console.log(n); process.exitCode = 3"))));
            JsonNode run = call("run_javascript", Map.of("session_id", id, "entrypoint", "a.mjs"));
            assertThat(run.get("stdout").asString()).isEqualTo("canary\n");
            assertThat(call("list_files", Map.of("session_id", id)).get("files"))
                    .hasSize(3);
            assertThat(call("delete_files", Map.of("session_id", id, "paths", List.of("a.mjs")))
                            .get("deleted"))
                    .hasSize(1);
            assertThat(Box.code(call("run_javascript", Map.of("session_id", id, "entrypoint", "a.mjs"))))
                    .isEqualTo("FILE_NOT_FOUND");
            assertThat(call("destroy_sandbox", Map.of("session_id", id))
                            .get("destroyed")
                            .asBoolean())
                    .isTrue();

            List<String> audit =
                    Files.readAllLines(Path.of(environment.get("XDG_STATE_HOME"), "code-sandbox-mcp/audit.jsonl"));
            assertThat(audit)
                    .hasSize(7)
                    .allSatisfy(line ->
                            assertThat(line).contains(new SessionId(id).hash()).doesNotContain(id, "canary", ".mjs"));
            assertThat(audit.get(2)).contains("\"exit_code\":3", "\"stdout_bytes\":7");
        }
    }

    /** Checks every result, failures too, against the tool's own output schema. */
    private JsonNode call(String tool, Map<String, Object> arguments) {
        McpSchema.CallToolResult result = client.callTool(
                McpSchema.CallToolRequest.builder(tool).arguments(arguments).build());
        Map<String, Object> schema = client.listTools().tools().stream()
                .filter(listed -> listed.name().equals(tool))
                .findFirst()
                .orElseThrow()
                .outputSchema();
        assertThat(McpJsonDefaults.getSchemaValidator()
                        .validate(schema, result.structuredContent())
                        .errorMessage())
                .isNull();
        JsonNode payload = JsonMapper.shared().valueToTree(result.structuredContent());
        assertThat(JsonMapper.shared()
                        .readTree(((McpSchema.TextContent) result.content().get(0)).text()))
                .isEqualTo(payload);
        assertThat(result.isError()).isEqualTo(!payload.get("ok").asBoolean());
        return payload;
    }
}
