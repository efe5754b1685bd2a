package io.codesandbox.supervisor;

import io.codesandbox.support.AwakeClock;
import io.codesandbox.support.Threads;
import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs an action when a time has passed by the {@link AwakeClock}, unless it is cancelled first. */
final class Alarm {
    private static final ScheduledThreadPoolExecutor TIMER =
            new ScheduledThreadPoolExecutor(1, Threads.named("supervisor-deadlines"));

    static {
        TIMER.setRemoveOnCancelPolicy(true);
        // Only an alarm that is due before all others wakes the timer's thread. With this task ahead, a request's
        // alarm does not, which spares a large transfer thousands of wake-ups.
        var unused = TIMER.scheduleWithFixedDelay(() -> {}, 5, 5, TimeUnit.SECONDS);
    }

    private final long end;
    private final Runnable action;
    private @Nullable ScheduledFuture<?> nextCheck;
    private boolean cancelled;

    private Alarm(Duration limit, Runnable action) {
        this.end = AwakeClock.nanoTime() + limit.toNanos();
        this.action = action;
    }

    static Alarm after(Duration limit, Runnable action) {
        Alarm alarm = new Alarm(limit, action);
        alarm.check();
        return alarm;
    }

    synchronized void cancel() {
        cancelled = true;
        if (nextCheck != null) {
            nextCheck.cancel(false);
        }
    }

    private synchronized void check() {
        if (cancelled) {
            return;
        }
        long left = end - AwakeClock.nanoTime();
        if (left > 0) {
            nextCheck = TIMER.schedule(this::check, left, TimeUnit.NANOSECONDS);
        } else {
            // On the timer's thread, the action could delay other alarms, and its failure would go unlogged.
            Threads.start("alarm", action);
        }
    }
}
