package io.codesandbox.mcp.protocol;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.SessionId;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs tool calls. Those of one session run in the order they arrived, and hold no thread while they wait; all others
 * run at once. The calls held, and the heap that they take, are bounded.
 */
final class SessionCallQueue {
    static final int MAX_CALLS = 1024;
    private static final long MAX_BYTES = 64L * Sizes.MIB;
    /** One session cannot use up the room of the others. */
    private static final int MAX_CALLS_PER_SESSION = 256;
    /** The threads of a burst do not linger. */
    private static final int IDLE_SECONDS = 2;

    private final ExecutorService workers = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), Threads.named("tool-call"));
    private final Map<SessionId, Deque<Runnable>> bySession = new HashMap<>();
    private int calls;
    private long bytes;

    /** Returns false, having run nothing, if there is no room. A small call is never refused for its weight. */
    synchronized boolean submit(@Nullable SessionId session, long weight, Runnable work) {
        Deque<Runnable> waiting = session == null ? null : bySession.get(session);
        if (calls >= MAX_CALLS
                || (weight > 16 * Sizes.KIB && bytes + weight > MAX_BYTES)
                || (waiting != null && waiting.size() >= MAX_CALLS_PER_SESSION)) {
            return false;
        }
        calls++;
        bytes += weight;
        Runnable task = () -> {
            try {
                work.run();
            } finally {
                finish(session, weight);
            }
        };
        if (waiting != null) {
            waiting.add(task);
        } else {
            if (session != null) {
                bySession.put(session, new ArrayDeque<>());
            }
            workers.execute(task);
        }
        return true;
    }

    private synchronized void finish(@Nullable SessionId session, long weight) {
        calls--;
        bytes -= weight;
        if (session != null) {
            Runnable next = requireNonNull(bySession.get(session)).poll();
            if (next == null) {
                bySession.remove(session);
            } else {
                workers.execute(next);
            }
        }
        notifyAll();
    }

    synchronized void awaitIdle(Duration limit) {
        Threads.await(this, () -> calls == 0, limit);
    }
}
