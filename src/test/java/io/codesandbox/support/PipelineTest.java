package io.codesandbox.support;

import static io.codesandbox.model.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.model.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineTest {
    @ParameterizedTest
    @CsvSource({"1,0", "1,255", "1,256", "1,5000", "3,5000"})
    void everyResultComesOnceAndInOrder(int threads, int items) {
        List<Integer> results = new ArrayList<>();
        try (var pipeline = new Pipeline<Integer, Integer>("test", threads, item -> -item, results::addAll, () -> {})) {
            IntStream.range(0, items).forEach(item -> pipeline.add(item, 1));
            results.addAll(pipeline.finish());
        }
        assertThat(results)
                .isEqualTo(IntStream.range(0, items).mapToObj(item -> -item).toList());
    }

    @Test
    void aFailureOfTheWorkReachesTheCaller() {
        try (var pipeline = new Pipeline<Integer, Integer>("test", 1, item -> 1 / item, results -> {}, () -> {})) {
            assertThatThrownBy(() -> {
                        pipeline.add(0, Pipeline.PORTION_BYTES);
                        pipeline.finish();
                    })
                    .isInstanceOf(ArithmeticException.class);
        }
    }

    @Test
    void workThatHangsHoldsUpTheCallerUntilACancelAndIsThenInterrupted() {
        AtomicInteger added = new AtomicInteger();
        AtomicBoolean interrupted = new AtomicBoolean();
        Runnable cancel = () -> {
            throw new CancellationException();
        };
        var adding = inBackground(() -> {
            try (var pipeline =
                    new Pipeline<Integer, Boolean>("test", 1, item -> hang(interrupted), results -> {}, cancel)) {
                assertThatThrownBy(() -> IntStream.range(0, 1000)
                                .forEach(item -> pipeline.add(added.incrementAndGet(), Pipeline.PORTION_BYTES)))
                        .isInstanceOf(CancellationException.class);
            }
            return added.get();
        });
        assertThat(adding).succeedsWithin(Background.HANG).isEqualTo(Pipeline.PORTIONS_AHEAD + 1);
        assertThat(interrupted).isTrue();
    }

    private static boolean hang(AtomicBoolean interrupted) {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            interrupted.set(true);
        }
        return true;
    }
}
