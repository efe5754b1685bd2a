package io.codesandbox.support;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.MDC;

/** Named daemon threads, none of which can keep the process alive. */
public final class Threads {
    private Threads() {}

    public static ThreadFactory named(String name) {
        return work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** What the thread logs belongs to the same call as its starter's lines. */
    public static Thread start(String name, Runnable work) {
        Thread thread = named(name).newThread(inThisLogContext(work));
        thread.start();
        return thread;
    }

    /** As {@link #start}, for frequent work. A thread that is done waits a minute for more, under the name "idle". */
    public static Executor reused(String name) {
        Executor threads = Executors.newCachedThreadPool(named(name));
        return work -> threads.execute(inThisLogContext(() -> {
            Thread.currentThread().setName(name);
            try {
                work.run();
            } finally {
                Thread.currentThread().setName("idle");
            }
        }));
    }

    private static Runnable inThisLogContext(Runnable work) {
        Map<String, String> logContext = requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
        return () -> {
            MDC.setContextMap(logContext);
            work.run();
        };
    }

    /** Begins work that has a time limit of its own. The supplier waits for its result, or throws what it threw. */
    public static <T> Supplier<T> meanwhile(String name, Supplier<T> work) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(work, task -> start(name, task));
        return () -> resultOf(result);
    }

    /** Waits for work that has a time limit of its own, and throws what it threw. */
    public static <T> T resultOf(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Waits until the thread ends or the time is up. */
    public static void join(Thread thread, Duration limit) {
        try {
            AwakeClock.await(limit, (time, unit) -> {
                unit.timedJoin(thread, time);
                return !thread.isAlive();
            });
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits on a monitor that the caller holds, and returns whether the condition came true in time. */
    public static boolean await(Object monitor, BooleanSupplier condition, Duration limit) {
        try {
            return condition.getAsBoolean()
                    || AwakeClock.await(limit, (time, unit) -> {
                        unit.timedWait(monitor, time);
                        return condition.getAsBoolean();
                    });
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
