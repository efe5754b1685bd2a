package io.codesandbox.mcp.protocol;

import io.codesandbox.mcp.transport.Outbox;
import io.codesandbox.model.CallContext;
import io.codesandbox.support.Threads;
import io.modelcontextprotocol.spec.McpSchema;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Sends a program's output as progress notifications, a few a second. Each holds the end of what came since the last,
 * and {@code progress} counts all characters so far, so it always grows.
 */
final class ProgressNotifier {
    private static final long INTERVAL_MS = 250;
    private static final int MAX_MESSAGE_LENGTH = 2000;
    /** A program prints one line in several writes, which belong in one notification. */
    private static final long GATHER_MS = 50;

    private static final Executor SENDERS = Threads.reused("progress");

    private final Object token;
    private final Outbox outbox;
    private final CallContext call;
    private final StringBuilder unsent = new StringBuilder();
    private long characters;
    private boolean flushIsDue;
    private boolean closed;

    ProgressNotifier(Object token, Outbox outbox, CallContext call) {
        this.token = token;
        this.outbox = outbox;
        this.call = call;
    }

    synchronized void add(String text) {
        characters += text.length();
        unsent.append(text);
        int excess = unsent.length() - MAX_MESSAGE_LENGTH;
        if (excess > 0) {
            unsent.delete(0, Character.isLowSurrogate(unsent.charAt(excess)) ? excess + 1 : excess);
        }
        if (!flushIsDue) {
            flushAfter(GATHER_MS);
        }
    }

    /** Nothing may follow the call's reply. */
    synchronized void close() {
        closed = true;
    }

    private synchronized void flush() {
        flushIsDue = false;
        if (!unsent.isEmpty() && !closed && !call.isCancelled()) {
            outbox.offer(new McpSchema.JSONRPCNotification(
                    McpSchema.METHOD_NOTIFICATION_PROGRESS,
                    Map.of("progressToken", token, "progress", characters, "message", unsent.toString())));
            unsent.setLength(0);
            flushAfter(INTERVAL_MS);
        }
    }

    private void flushAfter(long milliseconds) {
        flushIsDue = true;
        CompletableFuture.delayedExecutor(milliseconds, TimeUnit.MILLISECONDS, SENDERS)
                .execute(this::flush);
    }
}
