package io.codesandbox.support;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Works on many small items on threads of its own, a portion at a time. The results come back in order, on the thread that
 * adds the items, which waits if it gets too far ahead.
 */
public final class Pipeline<I, R> implements AutoCloseable {
    static final int PORTION_ITEMS = 256;
    static final int PORTION_BYTES = 512 * Sizes.KIB;
    static final int PORTIONS_AHEAD = 6;

    private static final long CHECK_MILLIS = 100;
    private static final Duration CLOSING_LIMIT = Duration.ofSeconds(2);

    private final Function<I, R> work;
    private final Consumer<List<R>> take;
    private final Runnable throwIfCancelled;
    private final ExecutorService workers;
    private final Deque<CompletableFuture<List<R>>> underWay = new ArrayDeque<>();
    private List<I> portion = new ArrayList<>();
    private long portionBytes;

    /** {@code take}: gets the results of each full portion. What {@code work} throws comes out in their place. */
    public Pipeline(String name, int threads, Function<I, R> work, Consumer<List<R>> take, Runnable throwIfCancelled) {
        this.work = work;
        this.take = take;
        this.throwIfCancelled = throwIfCancelled;
        this.workers = Executors.newFixedThreadPool(threads, Threads.named(name));
    }

    /** {@code bytes}: what the item or its result holds. */
    public void add(I item, long bytes) {
        portion.add(item);
        portionBytes += bytes;
        if (portion.size() == PORTION_ITEMS || portionBytes >= PORTION_BYTES) {
            submitPortion();
            while (underWay.size() > PORTIONS_AHEAD
                    || (!underWay.isEmpty() && underWay.getFirst().isDone())) {
                take.accept(awaitOldest());
            }
        }
    }

    /** Hands back the full portions, and returns the results of the rest. */
    public List<R> finish() {
        boolean hasRest = !portion.isEmpty();
        if (hasRest) {
            submitPortion();
        }
        while (underWay.size() > (hasRest ? 1 : 0)) {
            take.accept(awaitOldest());
        }
        return hasRest ? awaitOldest() : List.of();
    }

    private void submitPortion() {
        List<I> items = portion;
        portion = new ArrayList<>();
        portionBytes = 0;
        underWay.add(
                CompletableFuture.supplyAsync(() -> items.stream().map(work).toList(), workers));
    }

    /** A cancel ends the wait, since the work may hang on a disk. */
    private List<R> awaitOldest() {
        CompletableFuture<List<R>> oldest = underWay.removeFirst();
        while (!oldest.isDone()) {
            throwIfCancelled.run();
            Threads.resultOf(oldest.copy().completeOnTimeout(List.of(), CHECK_MILLIS, TimeUnit.MILLISECONDS));
        }
        return Threads.resultOf(oldest);
    }

    /** Interrupts the work, and waits a short while for its end. */
    @Override
    public void close() {
        workers.shutdownNow();
        try {
            AwakeClock.await(CLOSING_LIMIT, workers::awaitTermination);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
