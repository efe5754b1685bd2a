package io.codesandbox.engine;

import io.codesandbox.support.AwakeClock;
import io.codesandbox.support.Threads;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/**
 * Bounds engine calls. docker-java's timeouts never fire on a unix socket, but an interrupt ends most waits. So each call
 * runs on a thread that it has to itself.
 */
public final class Deadline {
    private static final ThreadLocal<CompletableFuture<Boolean>> EXPIRY =
            ThreadLocal.withInitial(CompletableFuture::new);

    private static final Executor THREADS = Threads.reused("engine-call");

    private Deadline() {}

    /** Throws what the work throws, or a {@link TimeoutException}. */
    public static <T> T within(Duration limit, Callable<T> work) throws Exception {
        FutureTask<T> result = new FutureTask<>(work);
        CompletableFuture<Boolean> expiry = new CompletableFuture<>();
        CountDownLatch ended = new CountDownLatch(1);
        THREADS.execute(() -> {
            EXPIRY.set(expiry);
            result.run();
            ended.countDown();
        });
        try {
            if (!AwakeClock.await(limit, ended::await)) {
                throw new TimeoutException("the engine did not answer within " + limit.toSeconds() + " s");
            }
            return result.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        } finally {
            if (result.cancel(true)) {
                expiry.complete(true);
            }
        }
    }

    /**
     * Registers an action to run if the current call's time runs out. It must wake a wait that an interrupt cannot end.
     */
    public static void onExpiry(Runnable action) {
        var unused = EXPIRY.get().thenRun(() -> Threads.start("engine-abort", action));
    }
}
