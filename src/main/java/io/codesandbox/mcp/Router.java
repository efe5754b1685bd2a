package io.codesandbox.mcp;

import io.codesandbox.model.Call;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpServerSession;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides what happens to each incoming message. It runs on the reading thread, so it never waits for a tool. */
final class Router {
    private static final int MAX_ID_LENGTH = 256;

    private final McpServerSession session;
    private final Catalog catalog;
    private final Lanes lanes;
    private final Outbox outbox;
    private final Map<Object, Call> underWay = new ConcurrentHashMap<>();
    private final Map<Object, Progress> reporting = new ConcurrentHashMap<>();
    private boolean initialized;

    Router(McpServerSession session, Catalog catalog, Lanes lanes, Outbox outbox) {
        this.session = session;
        this.catalog = catalog;
        this.lanes = lanes;
        this.outbox = outbox;
    }

    void route(JsonNode message, int size) {
        Object id = id(message.path("id"));
        JsonNode method = message.path("method");
        if (method.isMissingNode() && (message.has("result") || message.has("error"))) {
            return; // the server sends no requests
        }
        if (!method.isString()
                || !message.path("jsonrpc").asString("").equals("2.0")
                || (message.has("id") && id == null)) {
            fail(
                    id,
                    ErrorCodes.INVALID_REQUEST,
                    "Send one JSON-RPC 2.0 object a line, with a method and a short string or integer id.");
        } else if (id != null) {
            request(id, method.asString(), message.path("params"), size);
        } else if (method.asString().equals("notifications/cancelled")) {
            Optional.ofNullable(id(message.at("/params/requestId")))
                    .map(underWay::get)
                    .ifPresent(Call::cancel);
        }
    }

    /** Answers a message of which only the envelope was kept. */
    void refuse(JsonNode envelope, int rpcCode, String reason) {
        Object id = id(envelope.path("id"));
        String name = envelope.at("/params/name").asString("");
        if (rpcCode != ErrorCodes.PARSE_ERROR
                && id != null
                && initialized
                && envelope.path("method").asString("").equals(McpSchema.METHOD_TOOLS_CALL)
                && catalog.find(name).isPresent()) {
            call(id, name, new ToolCall(envelope, new SandboxException(ErrorCode.INVALID_REQUEST, reason)));
        } else {
            fail(id, rpcCode, reason);
        }
    }

    /** Whether a reply should be sent: a cancelled call gets none. */
    boolean settle(Object id) {
        Optional.ofNullable(reporting.remove(id)).ifPresent(Progress::close);
        Call call = underWay.remove(id);
        return call == null || call.settle();
    }

    private void request(Object id, String method, JsonNode params, int size) {
        if (underWay.containsKey(id)) {
            fail(null, ErrorCodes.INVALID_REQUEST, "A request with this id is still under way.");
            return;
        }
        switch (method) {
            case McpSchema.METHOD_PING -> outbox.send(McpSchema.JSONRPCResponse.result(id, Map.of()));
            case McpSchema.METHOD_INITIALIZE -> initialize(id, params);
            case McpSchema.METHOD_TOOLS_LIST, McpSchema.METHOD_TOOLS_CALL -> {
                if (!initialized) {
                    fail(id, ErrorCodes.INVALID_REQUEST, "Send initialize first.");
                } else if (method.equals(McpSchema.METHOD_TOOLS_LIST)) {
                    session.handle(new McpSchema.JSONRPCRequest(method, id, Map.of()))
                            .block();
                } else {
                    schedule(id, params, size);
                }
            }
            default -> fail(id, ErrorCodes.METHOD_NOT_FOUND, "Method not found. This server offers tools only.");
        }
    }

    private void initialize(Object id, JsonNode params) {
        if (!isInitializeRequest(params)) {
            fail(id, ErrorCodes.INVALID_PARAMS, "initialize needs protocolVersion, capabilities and clientInfo.");
            return;
        }
        session.handle(new McpSchema.JSONRPCRequest(McpSchema.METHOD_INITIALIZE, id, params))
                .block();
        // The SDK holds every request until it hears this, so a client that left it out would hang.
        session.handle(new McpSchema.JSONRPCNotification(McpSchema.METHOD_NOTIFICATION_INITIALIZED, Map.of()))
                .block();
        initialized = true;
    }

    private static boolean isInitializeRequest(JsonNode params) {
        try {
            return params.path("protocolVersion").isString()
                    && Json.WIRE.treeToValue(params, McpSchema.InitializeRequest.class) != null;
        } catch (JacksonException e) {
            return false;
        }
    }

    private void schedule(Object id, JsonNode params, int size) {
        JsonNode arguments = params.hasNonNull("arguments") ? params.get("arguments") : Json.WIRE.createObjectNode();
        ToolCall call = new ToolCall(arguments, null);
        String name = params.path("name").asString("");
        Optional<ToolAdapter> tool = catalog.find(name);
        if (tool.isEmpty()) {
            fail(id, ErrorCodes.INVALID_PARAMS, catalog.refuseUnknown(call));
            return;
        }
        underWay.put(id, call.call());
        Object token = id(params.at("/_meta/progressToken"));
        if (token != null) {
            Progress progress = new Progress(token, outbox, call.call());
            reporting.put(id, progress);
            call.call().onProgress(progress::add);
        }
        if (!lanes.submit(tool.get().isQueued() ? call.session() : null, size, () -> call(id, name, call))) {
            call(
                    id,
                    name,
                    new ToolCall(
                            arguments,
                            new SandboxException(
                                    ErrorCode.SESSION_LIMIT_EXCEEDED,
                                    "Too many calls are waiting. Send this one again when some have been answered.")));
        }
    }

    /** The arguments go around the SDK, whose mapper would drop the null-valued ones. */
    private void call(Object id, String name, ToolCall call) {
        McpTransportContext context = McpTransportContext.create(Map.of(ToolCall.CONTEXT_KEY, call));
        session.handle(new McpSchema.JSONRPCRequest(McpSchema.METHOD_TOOLS_CALL, id, Map.of("name", name)))
                .contextWrite(reactor -> reactor.put(McpTransportContext.KEY, context))
                .block();
    }

    private void fail(@Nullable Object id, int code, String message) {
        ObjectNode reply = Json.WIRE.createObjectNode().put("jsonrpc", "2.0").putPOJO("id", id);
        reply.putObject("error").put("code", code).put("message", message);
        outbox.send(reply);
    }

    private static @Nullable Object id(JsonNode id) {
        if (id.isIntegralNumber() && id.canConvertToLong()) {
            return id.asLong();
        }
        return id.isString() && id.asString().length() <= MAX_ID_LENGTH ? id.asString() : null;
    }
}
