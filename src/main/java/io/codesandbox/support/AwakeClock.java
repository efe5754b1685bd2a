package io.codesandbox.support;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * A clock that stands still while this process is suspended. Every wait for an answer uses it: after a laptop's sleep
 * or a SIGSTOP the answer may be there unread, and the system's clock would call it late.
 *
 * <p>A thread reads the clock several times a second, so a long gap between two readings shows a pause.
 */
public final class AwakeClock {
    private static final long TICK_NANOS = Duration.ofMillis(250).toNanos();
    /** The most that a pause counts for. */
    private static final long LONGEST_STEP_NANOS = 2 * TICK_NANOS;

    private static final AwakeClock PROCESS = ticking();

    /** A wait with a limit, such as a latch's. */
    public interface TimedWait {
        /** Returns whether what it waits for has come. It may return sooner without that. */
        boolean await(long time, TimeUnit unit) throws InterruptedException;
    }

    private final LongSupplier systemNanos;
    private long lastReading;
    private long awake;

    AwakeClock(LongSupplier systemNanos) {
        this.systemNanos = systemNanos;
        this.lastReading = systemNanos.getAsLong();
    }

    private static AwakeClock ticking() {
        AwakeClock clock = new AwakeClock(System::nanoTime);
        Threads.start("clock", () -> {
            while (true) {
                LockSupport.parkNanos(TICK_NANOS);
                clock.read();
            }
        });
        return clock;
    }

    /** In place of {@link System#nanoTime}, for a deadline. */
    public static long nanoTime() {
        return PROCESS.read();
    }

    /** Repeats the wait until it succeeds, or this process has run for that long. Returns whether it succeeded. */
    public static boolean await(Duration limit, TimedWait wait) throws InterruptedException {
        return PROCESS.repeat(limit, wait);
    }

    boolean repeat(Duration limit, TimedWait wait) throws InterruptedException {
        long end = read() + limit.toNanos();
        for (long left = limit.toNanos(); left > 0; left = end - read()) {
            if (wait.await(left, TimeUnit.NANOSECONDS)) {
                return true;
            }
        }
        return false;
    }

    synchronized long read() {
        long now = systemNanos.getAsLong();
        awake += Math.min(now - lastReading, LONGEST_STEP_NANOS);
        lastReading = now;
        return awake;
    }
}
