package io.codesandbox.mcp.protocol;

import static io.codesandbox.model.SandboxException.invalidRequest;

import io.codesandbox.model.SandboxException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A JSON-RPC request.
 *
 * @param weight about how many bytes of heap it holds
 * @param refusal the error to answer with, if the message was too large or malformed to be read whole
 */
record RpcRequest(
        Object id,
        String method,
        JsonNode params,
        long weight,
        @Nullable SandboxException refusal) {
    private static final int MAX_ID_LENGTH = 256;
    /** About how much heap one parsed JSON value takes, even if it is only two bytes on the wire. */
    private static final int NODE_BYTES = 128;

    static RpcRequest whole(Object id, String method, JsonNode params, int size) {
        return new RpcRequest(id, method, params, size + NODE_BYTES * nodes(params), null);
    }

    static RpcRequest refused(Object id, String method, JsonNode params, String reason) {
        return new RpcRequest(id, method, params, 0, invalidRequest(reason));
    }

    /** A request ID or progress token, or null if the value can be neither. */
    static @Nullable Object id(JsonNode id) {
        if (id.isIntegralNumber() && id.canConvertToLong()) {
            return id.asLong();
        }
        return id.isString() && id.asString().length() <= MAX_ID_LENGTH ? id.asString() : null;
    }

    JsonNode meta() {
        return params.path("_meta");
    }

    private static long nodes(JsonNode value) {
        long count = 1;
        for (JsonNode child : value) {
            count += nodes(child);
        }
        return count;
    }
}
