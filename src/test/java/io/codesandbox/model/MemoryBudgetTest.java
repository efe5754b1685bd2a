package io.codesandbox.model;

import static io.codesandbox.model.Background.awaitParked;
import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Sizes;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(8 * Sizes.MIB, Background.HANG);

    private static CallContext holding(CallContext call, int mebibytes) {
        call.reserveMemory((long) mebibytes * Sizes.MIB);
        return call;
    }

    @Test
    void aCallWaitsUntilThereIsRoomAndOneThatFitsPassesIt() {
        CallContext first = holding(new CallContext(budget), 5);
        var second = awaitParked(() -> holding(new CallContext(budget), 5));
        holding(new CallContext(budget), 3);
        assertThat(second).isNotDone();
        first.releaseMemory();
        assertThat(second).succeedsWithin(Background.HANG);
    }

    @Test
    void aCancelEndsTheWait() {
        holding(new CallContext(budget), 8);
        CallContext call = new CallContext(budget);
        var waiting = awaitParked(() -> holding(call, 1));
        call.cancel();
        assertRefused(ErrorCode.CANCELLED, waiting::join);
    }

    @Test
    void anOversizedCallRunsAloneBesideSmallOnesAndTheOthersAreToldTheLimit() {
        MemoryBudget impatient = new MemoryBudget(8 * Sizes.MIB, Duration.ofMillis(20));
        holding(new CallContext(impatient), 100);
        new CallContext(impatient).reserveMemory(256 * Sizes.KIB);
        assertThat(assertRefused(ErrorCode.SESSION_LIMIT_EXCEEDED, () -> holding(new CallContext(impatient), 1)))
                .hasMessageContaining("8 MiB");
    }

    @Test
    void aCallThatCannotWaitMayOverdrawByAQuarter() {
        holding(new CallContext(budget), 8);
        CallContext call = new CallContext(budget);
        assertThat(call.tryReserveMemory(2 * Sizes.MIB)).isTrue();
        assertThat(call.tryReserveMemory(1)).isFalse();
        call.releaseMemory();
        assertThat(call.tryReserveMemory(2 * Sizes.MIB)).isTrue();
    }
}
