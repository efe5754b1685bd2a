package io.codesandbox.mcp.binding;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.support.Json;
import io.modelcontextprotocol.spec.McpSchema;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/**
 * Jackson studies a type when it first meets it, which would more than double the time of a conversation's first call.
 * This has it meet them ahead of that. No tool is called, and nothing is audited or sent.
 */
public final class JsonWarmUp {
    private JsonWarmUp() {}

    public static void run(ToolCatalog catalog) {
        Json.WIRE.convertValue(Map.of("name", "none"), McpSchema.CallToolRequest.class);

        RunResult run = new RunResult(0, "", "", false, false, false, 0, 0, 0, null, null, null, null, null, List.of());
        Json.WIRE.writeValueAsBytes(McpSchema.JSONRPCResponse.result(
                1, ToolReplies.make(run, null, new CallContext(), false).result()));
        JsonMapper.shared().writeValueAsString(Map.of("text", "", "count", 0L, "flag", false));
        catalog.requestTypes().forEach(Json.RECORDS::readerFor);
    }
}
