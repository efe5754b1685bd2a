package io.codesandbox.sandbox;

import static io.codesandbox.model.Background.inBackground;
import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.model.result.TerminationReason;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionExpiryTest {
    @TempDir
    Path folder;

    private SandboxRig rig;
    private SessionId id;

    @BeforeEach
    void openSession() {
        rig = new SandboxRig(folder, "max-lifetime=100", "idle-timeout=20");
        id = rig.open();
    }

    private void reapAfter(int seconds) {
        rig.clock.advance(seconds);
        rig.reaper.expireSessions();
    }

    private void keepInUse(int seconds) {
        for (int i = 0; i < seconds; i++) {
            reapAfter(1);
            rig.list(id);
        }
    }

    private void assertExpired(String reason) {
        assertThat(rig.engine.containers).isEmpty();
        assertThat(assertRefused(ErrorCode.SESSION_EXPIRED, () -> rig.list(id))).hasMessageContaining(reason);
        assertThat(rig.audited()).singleElement().satisfies(line -> {
            assertThat(line.path("result").asString()).isEqualTo("SESSION_EXPIRED");
            assertThat(line.path("session_hash").asString()).isEqualTo(id.hash());
            assertThat(line.path("cleanup_result").asString()).isEqualTo("removed");
        });
    }

    @Test
    void anIdleSessionExpiresAtItsTimeoutAndNotBefore() {
        reapAfter(19);
        assertThat(rig.engine.containers).hasSize(1);
        reapAfter(1);
        reapAfter(1);
        assertExpired("idle");
    }

    @Test
    void aCallFindsTheExpiryBeforeTheReaperDoes() {
        rig.clock.advance(20);
        CallContext call = new CallContext();
        assertRefused(ErrorCode.SESSION_EXPIRED, () -> rig.run(id, call));
        assertThat(call.cleanup()).isEqualTo(CallContext.Cleanup.REMOVED);
        assertExpired("idle");
    }

    @Test
    void useDoesNotExtendTheLifetime() {
        keepInUse(99);
        reapAfter(1);
        assertExpired("lifetime");
    }

    @Test
    void aRunningCallIsNotIdleAndIdlenessStartsWhenItEnds() {
        HeldProgram program = rig.hold();
        var run = inBackground(() -> rig.run(id, new CallContext()));
        program.awaitStart();
        reapAfter(25);
        program.end(Supervisor.Ending.EXITED);
        assertThat(run.join().exitCode()).isZero();
        reapAfter(19);
        assertThat(rig.engine.containers).hasSize(1);
        reapAfter(1);
        assertExpired("idle");
    }

    @Test
    void aRunCutByTheLifetimeReturnsItsOutput() {
        keepInUse(90);
        rig.programs(FakeSupervisor.prints("partial", Supervisor.Ending.TIMEOUT, 137));
        CallContext call = new CallContext();
        RunResult result = rig.run(id, call);
        assertThat(rig.lastProgram().timeout()).isEqualTo(Duration.ofSeconds(10));
        assertThat(result.terminationReason()).isEqualTo(TerminationReason.SESSION_EXPIRED);
        assertThat(result.timedOut()).isFalse();
        assertThat(result.stdout()).isEqualTo("partial");
        assertThat(call.cleanup()).isEqualTo(CallContext.Cleanup.REMOVED);
        assertExpired("lifetime");
    }

    @Test
    void aRunThatOutstaysTheLifetimeIsReapedAndStillReturnsItsOutput() {
        HeldProgram program = rig.hold();
        var run = inBackground(() -> rig.run(id, new CallContext()));
        program.awaitStart();
        reapAfter(110);
        assertThat(run.join().terminationReason()).isEqualTo(TerminationReason.SESSION_EXPIRED);
        assertThat(run.join().stdout()).isEqualTo("partial");
        assertExpired("lifetime");
    }

    @Test
    void aContainerThatEndsItselfAtTheLifetimeCountsAsExpired() {
        rig.programs((sandbox, output, call) -> {
            FakeSupervisor.print(output, "partial");
            rig.clock.advance(100);
            throw FakeSupervisor.fault(SupervisorException.Fault.GONE);
        });
        RunResult result = rig.run(id, new CallContext());
        assertThat(result.terminationReason()).isEqualTo(TerminationReason.SESSION_EXPIRED);
        assertThat(result.stdout()).isEqualTo("partial");
        assertExpired("lifetime");
    }
}
