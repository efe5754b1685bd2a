package io.codesandbox.mcp.transport;

import io.codesandbox.support.Json;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes messages whole and in order, on a thread of its own. Sending never blocks, since a blocked reply would take as
 * much memory as a queued one. The backlog is bounded where it arises instead, at two levels. When it is <em>full</em>,
 * no call starts. When it is <em>crowded</em>, no request is read and no large reply is made.
 */
public final class Outbox {
    private static final long FULL_BYTES = 32L * Sizes.MIB;
    private static final long CROWDED_BYTES = 96L * Sizes.MIB;
    /** What an array and its place in the queue add to a message. */
    private static final int OVERHEAD_BYTES = 32;

    private static final int CHUNK_BYTES = 64 * Sizes.KIB;
    private static final int STALL_SECONDS_WHEN_FULL = 30;
    /** How long the client may read nothing while the backlog is small. It may just be suspended. */
    private static final int STALL_SECONDS = 600;

    private final OutputStream out;
    private final Deque<byte[]> queue = new ArrayDeque<>();
    private final AtomicInteger stalledSeconds = new AtomicInteger();
    private long backlog;
    private boolean closed;

    Outbox(OutputStream out) {
        this.out = new BufferedOutputStream(out);
    }

    /** A transport whose messages are collected, and written nowhere. */
    public static Outbox unconnected() {
        return new Outbox(OutputStream.nullOutputStream());
    }

    public synchronized byte[] take(Duration limit) {
        Threads.await(this, () -> !queue.isEmpty(), limit);
        byte[] message = queue.remove();
        written(message);
        return message;
    }

    public static ObjectNode error(@Nullable Object id, int code, String message) {
        ObjectNode reply = Json.WIRE.createObjectNode().put("jsonrpc", "2.0");
        // MCP allows no null ID, unlike plain JSON-RPC.
        if (id != null) {
            reply.putPOJO("id", id);
        }
        reply.putObject("error").put("code", code).put("message", message);
        return reply;
    }

    public void fail(@Nullable Object id, int code, String message) {
        send(error(id, code, message));
    }

    public void send(Object message) {
        byte[] bytes = Json.WIRE.writeValueAsBytes(message);
        synchronized (this) {
            if (!closed) {
                queue.add(bytes);
                backlog += bytes.length + OVERHEAD_BYTES;
                notifyAll();
            }
        }
    }

    /** For a message that the client can do without when it is behind. */
    public synchronized void offer(Object message) {
        if (backlog < FULL_BYTES) {
            send(message);
        }
    }

    public synchronized boolean isCrowded() {
        return backlog >= CROWDED_BYTES;
    }

    public void awaitRoom() {
        await(() -> backlog < FULL_BYTES);
    }

    void awaitUncrowded() {
        await(() -> backlog < CROWDED_BYTES);
    }

    synchronized void awaitWritten(Duration limit) {
        Threads.await(this, () -> backlog == 0, limit);
    }

    /**
     * Called once a second. Returns whether the client has read nothing for too long. Seconds are counted because a
     * clock would include the time for which this process was itself suspended.
     */
    synchronized boolean stalledAfterAnotherSecond() {
        if (backlog == 0) {
            return false;
        }
        return stalledSeconds.incrementAndGet() >= (backlog < FULL_BYTES ? STALL_SECONDS : STALL_SECONDS_WHEN_FULL);
    }

    /** Returns when the stream breaks. */
    void pump() {
        try {
            while (true) {
                byte[] message = next();
                for (int done = 0; done < message.length; done += CHUNK_BYTES) {
                    out.write(message, done, Math.min(CHUNK_BYTES, message.length - done));
                    stalledSeconds.set(0);
                }
                out.write('\n');
                out.flush();
                written(message);
            }
        } catch (IOException | InterruptedException e) {
            close();
        }
    }

    /** These waits are bounded by the stall limits, which end the process. */
    private synchronized void await(BooleanSupplier condition) {
        try {
            while (!condition.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized byte[] next() throws InterruptedException {
        while (queue.isEmpty()) {
            wait();
        }
        return queue.remove();
    }

    private synchronized void written(byte[] message) {
        backlog -= message.length + OVERHEAD_BYTES;
        stalledSeconds.set(0);
        notifyAll();
    }

    private synchronized void close() {
        closed = true;
        queue.clear();
        backlog = 0;
        notifyAll();
    }
}
