package io.codesandbox.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Picture;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.Shrinkable;
import io.codesandbox.model.Sizes;
import io.modelcontextprotocol.spec.McpSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Builds a tool's reply: one JSON object, as text and as structured content, within the size limit. */
final class Replies {
    static final int MAX_BYTES = 8 * Sizes.MIB;
    /** Room for the JSON-RPC envelope and the request's ID. */
    private static final int ENVELOPE = 4 * Sizes.KIB;

    record Failure(String code, String message) {}

    private Replies() {}

    /** {@code result}: may stand beside a failure. */
    static McpSchema.CallToolResult of(
            @Nullable Object result, @Nullable SandboxException failure, boolean sessionDestroyed) {
        Object body = result;
        List<McpSchema.ImageContent> images = result instanceof Picture.Carrier carrier
                ? carrier.pictures().stream()
                        .map(picture -> McpSchema.ImageContent.builder(picture.base64(), picture.mimeType())
                                .build())
                        .toList()
                : List.of();
        long room = MAX_BYTES
                - ENVELOPE
                - images.stream().mapToLong(image -> image.data().length()).sum();
        for (int attempt = 0; ; attempt++) {
            ObjectNode payload = Json.RECORDS.createObjectNode().put("ok", failure == null);
            if (failure != null) {
                payload.set(
                        "error",
                        Json.RECORDS.valueToTree(new Failure(failure.code().name(), failure.getMessage())));
            }
            if (body != null) {
                payload.setAll(Json.RECORDS.<ObjectNode>valueToTree(body));
            }
            if (sessionDestroyed) {
                payload.put("session_destroyed", true);
            }
            byte[] json = Json.WIRE.writeValueAsBytes(payload);
            long size = wireSize(json);
            if (size <= room) {
                var reply = McpSchema.CallToolResult.builder()
                        .addTextContent(new String(json, UTF_8))
                        .isError(failure != null);
                images.forEach(reply::addContent);
                // Codex and Claude Code drop images that come beside structured content.
                return (images.isEmpty() ? reply.structuredContent(payload) : reply).build();
            }
            if (!(body instanceof Shrinkable large) || attempt == 100) {
                return of(
                        null,
                        new SandboxException(
                                ErrorCode.OUTPUT_LIMIT_EXCEEDED, "The result is over 8 MiB. Ask for less at a time."),
                        sessionDestroyed);
            }
            body = large.shrink(0.95 * room / size);
        }
    }

    /** The object travels twice, and its copy inside a string is escaped once more. */
    private static long wireSize(byte[] json) {
        long size = 2L * json.length;
        for (byte value : json) {
            size += value == '"' || value == '\\' ? 1 : 0;
        }
        return size;
    }
}
