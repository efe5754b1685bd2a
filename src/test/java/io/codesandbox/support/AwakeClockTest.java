package io.codesandbox.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AwakeClockTest {
    private long systemNanos;
    private final AwakeClock clock = new AwakeClock(() -> systemNanos);

    private void runFor(long nanos) {
        for (long left = nanos; left > 0; left -= 250_000_000) {
            systemNanos += Math.min(left, 250_000_000);
            clock.read();
        }
    }

    @Test
    void aPauseCostsAWaitHalfASecondAndTheRestIsStillWaited() throws InterruptedException {
        List<Long> waitsMs = new ArrayList<>();
        boolean came = clock.repeat(Duration.ofSeconds(10), (time, unit) -> {
            waitsMs.add(unit.toMillis(time));
            if (waitsMs.size() == 1) {
                runFor(Duration.ofSeconds(1).toNanos());
                systemNanos += Duration.ofHours(8).toNanos();
            } else {
                runFor(unit.toNanos(time));
            }
            return false;
        });
        assertThat(came).isFalse();
        assertThat(waitsMs).containsExactly(10_000L, 8_500L);
    }
}
