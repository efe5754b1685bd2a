package io.codesandbox.model;

import static io.codesandbox.model.Background.awaitParked;
import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(8 * Sizes.MIB, Background.HANG);

    private static Call holding(Call call, int mebibytes) {
        call.reserveMemory((long) mebibytes * Sizes.MIB);
        return call;
    }

    @Test
    void aCallWaitsUntilThereIsRoomAndOneThatFitsPassesIt() {
        Call first = holding(new Call(budget), 5);
        var second = awaitParked(() -> holding(new Call(budget), 5));
        holding(new Call(budget), 3);
        assertThat(second).isNotDone();
        first.releaseMemory();
        assertThat(second).succeedsWithin(Background.HANG);
    }

    @Test
    void aCancelEndsTheWait() {
        holding(new Call(budget), 8);
        Call call = new Call(budget);
        var waiting = awaitParked(() -> holding(call, 1));
        call.cancel();
        assertRefused(ErrorCode.CANCELLED, waiting::join);
    }

    @Test
    void anOversizedCallRunsAloneBesideSmallOnesAndTheOthersAreToldTheLimit() {
        MemoryBudget impatient = new MemoryBudget(8 * Sizes.MIB, Duration.ofMillis(20));
        holding(new Call(impatient), 100);
        new Call(impatient).reserveMemory(256 * Sizes.KIB);
        assertThat(assertRefused(ErrorCode.SESSION_LIMIT_EXCEEDED, () -> holding(new Call(impatient), 1)))
                .hasMessageContaining("8 MiB");
    }

    @Test
    void aCallThatCannotWaitMayOverdrawByAQuarter() {
        holding(new Call(budget), 8);
        Call call = new Call(budget);
        assertThat(call.tryReserveMemory(2 * Sizes.MIB)).isTrue();
        assertThat(call.tryReserveMemory(1)).isFalse();
        call.releaseMemory();
        assertThat(call.tryReserveMemory(2 * Sizes.MIB)).isTrue();
    }
}
