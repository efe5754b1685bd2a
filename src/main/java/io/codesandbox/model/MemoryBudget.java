package io.codesandbox.model;

import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The heap that the calls under way share for files, listings, output and figures. The rest of the launcher's 768 MiB is
 * for requests and unread replies, which have limits of their own. Calls use it through {@link CallContext}.
 */
public final class MemoryBudget {
    private static final Logger log = LoggerFactory.getLogger(MemoryBudget.class);

    /** Less than this is not counted, so that ordinary calls never wait behind large ones. */
    private static final long SMALL_BYTES = 256L * Sizes.KIB;

    private final long capacity;
    private final Duration patience;
    private long used;

    public MemoryBudget() {
        this(128L * Sizes.MIB, Duration.ofSeconds(30));
    }

    public MemoryBudget(long capacity, Duration patience) {
        this.capacity = capacity;
        this.patience = patience;
    }

    /** Waits for room, and returns how much was taken. A call that wants more than there is takes all, and runs alone. */
    synchronized long take(long bytes, CallContext call) {
        if (bytes <= SMALL_BYTES) {
            return 0;
        }
        long share = Math.min(bytes, capacity);
        if (used + share > capacity) {
            log.debug("Waiting for {} KiB of memory", share / Sizes.KIB);
            call.onCancel(this::wake);
            boolean inTime = Threads.await(this, () -> used + share <= capacity || call.isCancelled(), patience);
            call.throwIfCancelled();
            if (!inTime) {
                throw new SandboxException(
                        ErrorCode.SESSION_LIMIT_EXCEEDED,
                        "Other calls hold the server's " + Sizes.words(capacity)
                                + " for files and output, so this one did not start. Send fewer large calls at once, or lower max_output_bytes.");
            }
        }
        used += share;
        return share;
    }

    /** For a call that cannot wait. It may overdraw by a quarter, so that one large call does not shut it out. */
    synchronized boolean tryTake(long bytes) {
        boolean fits = used + bytes <= capacity + capacity / 4;
        if (fits) {
            used += bytes;
        }
        return fits;
    }

    synchronized void giveBack(long bytes) {
        used -= bytes;
        notifyAll();
    }

    private synchronized void wake() {
        notifyAll();
    }
}
