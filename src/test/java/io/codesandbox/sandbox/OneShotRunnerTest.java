package io.codesandbox.sandbox;

import static io.codesandbox.model.Background.awaitParked;
import static io.codesandbox.model.Background.inBackground;
import static io.codesandbox.model.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Language;
import io.codesandbox.supervisor.Supervisor;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OneShotRunnerTest {
    @TempDir
    Path folder;

    @Test
    void eachRunGetsAFreshContainerThatIsRemovedAfterwards() {
        SandboxRig rig = new SandboxRig(folder);
        assertThat(rig.runOnce(new CallContext()).stdout()).isEqualTo("done");
        assertThat(rig.runOnce(new CallContext()).stdout()).isEqualTo("done");
        assertThat(rig.engine.launches).hasSize(2);
        assertThat(rig.supervisor().files().contents.values()).singleElement().isEqualTo("code".getBytes(UTF_8));
        await().until(rig.engine.containers::isEmpty);
    }

    @Test
    void runsPastTheBoundQueueInOrderAndThosePastTheQueueAreRefused() {
        SandboxRig rig = new SandboxRig(folder, "max-one-shot-runs=1", "max-one-shot-queue=2");
        HeldProgram program = rig.hold();
        var first = inBackground(() -> rig.runOnce(new CallContext()));
        program.awaitStart();
        AtomicInteger turns = new AtomicInteger(1);
        rig.programs((sandbox, output, call) -> new Supervisor.Exit(
                Supervisor.Ending.EXITED,
                turns.incrementAndGet(),
                true,
                Supervisor.Interpreter.NONE,
                1,
                0,
                0,
                Set.of(),
                Set.of()));
        var second = awaitParked(() -> rig.runOnce(new CallContext()));
        var third = awaitParked(() -> rig.runOnce(new CallContext()));
        assertRefused(ErrorCode.SESSION_LIMIT_EXCEEDED, () -> rig.runOnce(new CallContext()));
        assertThat(rig.engine.launches).hasSize(1);
        program.end(Supervisor.Ending.EXITED);
        assertThat(Stream.of(first, second, third).map(run -> run.join().exitCode()))
                .containsExactly(0, 2, 3);
    }

    @Test
    void aRunCancelledInTheQueueStartsNothingAndGivesUpItsPlace() {
        SandboxRig rig = new SandboxRig(folder, "max-one-shot-runs=1", "max-one-shot-queue=1");
        HeldProgram program = rig.hold();
        var first = inBackground(() -> rig.runOnce(new CallContext()));
        program.awaitStart();
        CallContext call = new CallContext();
        var queued = awaitParked(() -> rig.runOnce(call));
        call.cancel();
        assertRefused(ErrorCode.CANCELLED, queued::join);
        var next = awaitParked(() -> rig.runOnce(new CallContext()));
        program.end(Supervisor.Ending.EXITED);
        assertThat(first.join().exitCode()).isZero();
        assertThat(next.join().exitCode()).isZero();
        assertThat(rig.engine.launches).hasSize(2);
    }

    @Test
    void aCancelledRunLosesItsContainer() {
        SandboxRig rig = new SandboxRig(folder);
        HeldProgram program = rig.hold();
        CallContext call = new CallContext();
        var run = inBackground(() -> rig.runOnce(call));
        program.awaitStart();
        call.cancel();
        assertRefused(ErrorCode.CANCELLED, run::join);
        await().until(rig.engine.containers::isEmpty);
    }

    @Test
    void aFailedStartGivesBackItsTurn() {
        SandboxRig rig = new SandboxRig(folder, "max-one-shot-runs=1", "max-one-shot-queue=0");
        rig.engine.available = false;
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, () -> rig.runOnce(new CallContext()));
        rig.engine.available = true;
        assertThat(rig.runOnce(new CallContext()).exitCode()).isZero();
    }

    @Test
    void runsAndSessionsDoNotUseEachOthersSlots() {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=1");
        HeldProgram program = rig.hold();
        var run = inBackground(() -> rig.runOnce(new CallContext()));
        program.awaitStart();
        rig.open();
        program.end(Supervisor.Ending.EXITED);
        assertThat(run.join().exitCode()).isZero();
        assertThat(rig.runOnce(new CallContext()).exitCode()).isZero();
        assertThat(rig.service.status().sessions()).isOne();
    }

    @Test
    void passedVariablesReachOneShotRunsOnly() {
        SandboxRig rig = new SandboxRig(folder, "pass-through-env=TOKEN");
        rig.runOnce(new CallContext());
        assertThat(rig.lastProgram().environment())
                .containsEntry("TOKEN", "secret")
                .doesNotContainKey("UNNAMED");
        rig.run(rig.open(), new CallContext());
        assertThat(rig.lastProgram().environment()).containsOnlyKeys("PATH", "LANG", "HOME", "TMPDIR");
    }

    @Test
    void oversizedCodeStartsNothing() {
        SandboxRig rig = new SandboxRig(folder, "max-file-size=1KB");
        assertRefused(
                ErrorCode.FILE_TOO_LARGE,
                () -> rig.service.runOnce(Language.PYTHON, "é".repeat(513), SandboxRig.OPTIONS, new CallContext()));
        assertThat(rig.engine.launches).isEmpty();
    }
}
