package io.codesandbox.mcp;

import io.codesandbox.model.Sizes;
import io.codesandbox.model.Threads;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes messages whole and in order, on a thread of its own, so that a slow client holds up nothing else. */
final class Outbox {
    private static final Logger log = LoggerFactory.getLogger(Outbox.class);
    private static final long MAX_QUEUED_BYTES = 32L * Sizes.MIB;
    private static final Duration STALL_LIMIT = Duration.ofSeconds(30);

    private final OutputStream out;
    private final Runnable onBroken;
    private final Deque<byte[]> queue = new ArrayDeque<>();
    private long queuedBytes;
    private boolean broken;

    Outbox(OutputStream out, Runnable onBroken) {
        this.out = new BufferedOutputStream(out);
        this.onBroken = onBroken;
    }

    void send(Object message) {
        byte[] bytes = Json.WIRE.writeValueAsBytes(message);
        synchronized (this) {
            if (!Threads.await(this, () -> broken || queuedBytes < MAX_QUEUED_BYTES, STALL_LIMIT)) {
                giveUp("the client has stopped reading");
            }
            if (!broken) {
                queue.add(bytes);
                queuedBytes += bytes.length;
                notifyAll();
            }
        }
    }

    /** Never waits: a message that the client can do without is dropped when it is behind. */
    synchronized void offer(Object message) {
        if (queuedBytes < MAX_QUEUED_BYTES) {
            send(message);
        }
    }

    /** Runs until the stream breaks. */
    void pump() {
        try {
            while (true) {
                byte[] message = next();
                out.write(message);
                out.write('\n');
                out.flush();
                synchronized (this) {
                    queuedBytes -= message.length;
                    notifyAll();
                }
            }
        } catch (IOException | InterruptedException e) {
            giveUp("stdout is closed");
        }
    }

    synchronized void awaitWritten(Duration limit) {
        Threads.await(this, () -> broken || queuedBytes == 0, limit);
    }

    private synchronized byte[] next() throws InterruptedException {
        while (queue.isEmpty()) {
            wait();
        }
        return queue.remove();
    }

    private synchronized void giveUp(String reason) {
        if (!broken) {
            broken = true;
            log.warn("Stopping, because {}.", reason);
            notifyAll();
            onBroken.run();
        }
    }
}
