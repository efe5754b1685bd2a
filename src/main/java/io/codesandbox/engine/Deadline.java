package io.codesandbox.engine;

import io.codesandbox.model.Threads;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Bounds engine calls. The clients' own timeouts do not always fire, but an interrupt ends their waits. */
public final class Deadline {
    private static final ExecutorService WORKERS = Executors.newCachedThreadPool(Threads.named("engine-call"));

    private Deadline() {}

    /** Throws what the work throws, or a {@link TimeoutException}. */
    public static <T> T within(Duration limit, Callable<T> work) throws Exception {
        Future<T> result = WORKERS.submit(work);
        try {
            return result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        } catch (TimeoutException e) {
            throw new TimeoutException("the engine did not answer within " + limit.toSeconds() + " s");
        } finally {
            result.cancel(true);
        }
    }
}
