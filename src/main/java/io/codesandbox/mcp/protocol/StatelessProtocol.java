package io.codesandbox.mcp.protocol;

import io.codesandbox.mcp.binding.ToolCatalog;
import io.codesandbox.support.Json;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpFeature;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ImageContent;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/**
 * MCP revision 2026-07-28, in which each request stands alone. The SDK checks its {@code _meta} and answers
 * {@code server/discover}; the tools are those of the other protocol, put in this one's types.
 */
final class StatelessProtocol {
    private static final String REQUEST = "request";

    private final ToolCatalog catalog;
    private final InFlightCalls calls;
    private final McpServer server;

    StatelessProtocol(ToolCatalog catalog, InFlightCalls calls, ServerIdentity identity) {
        this.catalog = catalog;
        this.calls = calls;
        this.server = McpServer.builder()
                .serverInfo(McpSchema.Implementation.builder(identity.name(), identity.version())
                        .build())
                .instructions(identity.instructions())
                .jsonMapper(new JacksonMcpJsonMapper(Json.WIRE))
                .discoverCache(0, McpSchema.CacheScope.PRIVATE)
                .feature(new Tools())
                .build();
    }

    /** The SDK gets only {@code _meta}, since its mapper would drop null-valued arguments. */
    void handle(RpcRequest request) {
        JsonNode params =
                Json.WIRE.createObjectNode().set("_meta", request.params().get("_meta"));
        server.handle(
                        McpTransportContext.create(Map.of(REQUEST, request)),
                        new JsonRpc.JSONRPCRequest(request.method(), request.id(), params))
                .subscribe(response -> calls.reply(request.id(), message(response)));
    }

    /** No feature here streams: {@link ProgressNotifier} writes its own notifications. */
    private static JsonRpc.JSONRPCResponse message(McpTransportResponse response) {
        return response instanceof McpTransportResponse.Error error
                ? error.response()
                : ((McpTransportResponse.Result) response).response();
    }

    private static McpSchema.Tool convert(Tool tool) {
        ToolAnnotations hints = tool.annotations();
        return new McpSchema.Tool(
                tool.name(),
                tool.title(),
                tool.description(),
                tool.inputSchema(),
                tool.outputSchema(),
                new McpSchema.ToolAnnotations(
                        hints.title(),
                        hints.readOnlyHint(),
                        hints.destructiveHint(),
                        hints.idempotentHint(),
                        hints.openWorldHint()),
                null,
                null);
    }

    private static McpSchema.CallToolResult convert(CallToolResult result) {
        var converted = McpSchema.CallToolResult.builder()
                .structuredContent(result.structuredContent())
                .isError(result.isError());
        result.content()
                .forEach(part -> converted.addContent(
                        part instanceof ImageContent image
                                ? new McpSchema.ImageContent(null, image.data(), image.mimeType(), null)
                                : new McpSchema.TextContent(null, ((TextContent) part).text(), null)));
        return converted.build();
    }

    /** In place of the SDK's tools feature, which would validate and schedule calls in its own way. */
    private final class Tools implements McpFeature {
        @Override
        public Set<String> methods() {
            return Set.of(McpSchema.METHOD_TOOLS_LIST, McpSchema.METHOD_TOOLS_CALL);
        }

        @Override
        public void capabilities(McpSchema.ServerCapabilities.Builder capabilities) {
            capabilities.tools(false);
        }

        @Override
        public Mono<McpAsyncResponse<McpSchema.Result>> handle(McpRequestContext context, Object params) {
            if (context.method().equals(McpSchema.METHOD_TOOLS_LIST)) {
                return Mono.just(McpAsyncResponse.result(list()));
            }
            RpcRequest request = (RpcRequest) context.transportContext().get(REQUEST);
            // The SDK goes on in the thread that completes this, so a session's replies keep their order.
            return Mono.create(sink -> calls.start(
                    request, (tool, call) -> sink.success(McpAsyncResponse.result(convert(tool.answer(call))))));
        }

        /** Not to be cached, since the descriptions follow the settings of each start. */
        private McpSchema.ListToolsResult list() {
            return McpSchema.ListToolsResult.builder(catalog.specifications().stream()
                            .map(specification -> convert(specification.tool()))
                            .toList())
                    .ttlMs(0)
                    .cacheScope(McpSchema.CacheScope.PRIVATE)
                    .build();
        }
    }
}
