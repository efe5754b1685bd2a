package io.codesandbox.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.support.Threads;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Work on other threads. The limits only turn a hang into a failure. */
public final class Background {
    public static final Duration HANG = Duration.ofSeconds(30);

    private Background() {}

    public static <T> CompletableFuture<T> inBackground(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        start(work, result);
        return result.orTimeout(HANG.toSeconds(), TimeUnit.SECONDS);
    }

    /** Starts the work, and returns once it waits on a monitor or has ended. */
    public static <T> CompletableFuture<T> awaitParked(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = start(work, result);
        await().pollInterval(Duration.ofMillis(2))
                .atMost(HANG)
                .until(() -> result.isDone()
                        || thread.getState() == Thread.State.WAITING
                        || thread.getState() == Thread.State.TIMED_WAITING);
        return result.orTimeout(HANG.toSeconds(), TimeUnit.SECONDS);
    }

    public static void waitFor(CountDownLatch latch) {
        try {
            assertThat(latch.await(HANG.toSeconds(), TimeUnit.SECONDS))
                    .as("the latch opened")
                    .isTrue();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static <T> Thread start(Callable<T> work, CompletableFuture<T> result) {
        return Threads.start("test", () -> {
            try {
                result.complete(work.call());
            } catch (Exception | AssertionError e) {
                result.completeExceptionally(e);
            }
        });
    }
}
