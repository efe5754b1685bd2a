package io.codesandbox.mcp.transport;

import java.time.Duration;
import tools.jackson.databind.JsonNode;

/** What the transport gives its messages to. It is called on the reading thread, so it must never wait for a tool. */
public interface MessageHandler {
    /** {@code size}: the length of the message's line. */
    void route(JsonNode message, int size);

    /** Answers a message that could not be taken whole, of which only the envelope was kept. */
    void refuse(JsonNode envelope, int rpcCode, String reason);

    /** Returns when no call is under way, or the time is up. */
    void awaitIdle(Duration limit);
}
