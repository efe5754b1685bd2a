package io.codesandbox.sandbox;

import static io.codesandbox.model.Background.inBackground;
import static io.codesandbox.model.Background.waitFor;
import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.model.result.TerminationReason;
import io.codesandbox.sandbox.workspace.FileResults;
import io.codesandbox.sandbox.workspace.NewFile;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.Supervisor.Ending;
import io.codesandbox.supervisor.SupervisorException.Fault;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which events cost a session, with fail-closed on and off. */
class FailurePolicyTest {
    @TempDir
    Path folder;

    private final CallContext call = new CallContext();
    private SandboxRig rig;
    private SessionId id;

    private void open(boolean failClosed) {
        rig = new SandboxRig(folder, "fail-closed=" + failClosed, "max-workspace-entries=10");
        id = rig.open();
    }

    private void assertRemovedOnlyIf(boolean failClosed, String reason) {
        if (failClosed) {
            rig.assertRemoved(id, call, reason);
        } else {
            rig.assertKept(id, call);
        }
    }

    private void programLeavesALink() {
        rig.programs((sandbox, output, running) -> {
            sandbox.files().links.add("link");
            return FakeSupervisor.prints("linked", Ending.EXITED, 0).play(sandbox, output, running);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTimeoutReturnsItsOutputAndCostsTheSessionOnlyWhenFailingClosed(boolean failClosed) {
        open(failClosed);
        rig.programs(FakeSupervisor.prints("partial", Ending.TIMEOUT, 137));
        RunResult result = rig.run(id, call);
        assertThat(result.exitCode()).isEqualTo(124);
        assertThat(result.timedOut()).isTrue();
        assertThat(result.terminationReason()).isEqualTo(TerminationReason.TIMEOUT);
        assertThat(result.stdout()).isEqualTo("partial");
        assertRemovedOnlyIf(failClosed, "timed out");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCancelledRunCostsTheSessionOnlyWhenFailingClosed(boolean failClosed) {
        open(failClosed);
        HeldProgram program = rig.hold();
        var run = inBackground(() -> rig.run(id, call));
        program.awaitStart();
        call.cancel();
        assertRefused(ErrorCode.CANCELLED, run::join);
        assertRemovedOnlyIf(failClosed, "cancelled");
    }

    @Test
    void aRunCancelledBeforeItStartsKeepsTheSession() {
        open(true);
        call.cancel();
        assertRefused(ErrorCode.CANCELLED, () -> rig.run(id, call));
        assertThat(rig.supervisor().programs).isEmpty();
        rig.assertKept(id, call);
    }

    @Test
    void aLinkCostsTheSessionWhenFailingClosed() {
        open(true);
        programLeavesALink();
        assertThat(assertRefused(ErrorCode.UNSAFE_FILE_TYPE, () -> rig.run(id, call))
                        .run()
                        .stdout())
                .isEqualTo("linked");
        rig.assertRemoved(id, call, "link");
    }

    @Test
    void otherwiseALinkIsListedAndDeletableButNeverFollowed() {
        open(false);
        programLeavesALink();
        assertThat(rig.run(id, call).stdout()).isEqualTo("linked");
        assertThat(rig.files(id, files -> files.list(PathRules.CANONICAL.orRoot(".", "path"), 5))
                        .files())
                .contains(new FileResults.ListedFile("link", FileResults.FileType.OTHER, 0));
        for (String path : List.of("link", "link/below")) {
            assertRefused(
                    ErrorCode.UNSAFE_FILE_TYPE,
                    () -> rig.files(id, files -> files.contents().text(SandboxRig.path(path), 0, 10, 1)));
            assertRefused(ErrorCode.UNSAFE_FILE_TYPE, () -> rig.write(id, path));
        }
        assertThat(rig.files(id, files -> files.delete(List.of(SandboxRig.path("link"))))
                        .deleted())
                .containsExactly("link");
        rig.assertKept(id, call);
    }

    @ParameterizedTest
    @CsvSource({
        "true,GONE,CONTAINER_UNAVAILABLE",
        "false,GONE,CONTAINER_UNAVAILABLE",
        "true,SILENT,PROCESS_CLEANUP_FAILED",
        "false,SILENT,PROCESS_CLEANUP_FAILED",
        "true,GARBLED,INTERNAL_ERROR",
        "false,GARBLED,INTERNAL_ERROR"
    })
    void aSupervisorThatBreaksInARunAlwaysCostsTheSession(boolean failClosed, Fault fault, ErrorCode code) {
        open(failClosed);
        rig.programs((sandbox, output, running) -> {
            FakeSupervisor.print(output, "partial");
            throw FakeSupervisor.fault(fault);
        });
        assertThat(assertRefused(code, () -> rig.run(id, call)).run().stdout()).isEqualTo("partial");
        rig.assertRemoved(id, call, "stopped working");
    }

    @ParameterizedTest
    @CsvSource({
        "true,GONE,CONTAINER_UNAVAILABLE",
        "false,GONE,CONTAINER_UNAVAILABLE",
        "true,SILENT,TIMEOUT",
        "false,SILENT,TIMEOUT",
        "true,GARBLED,INTERNAL_ERROR",
        "false,GARBLED,INTERNAL_ERROR"
    })
    void aBrokenTransferAlwaysCostsTheSession(boolean failClosed, Fault fault, ErrorCode code) {
        open(failClosed);
        rig.supervisor().files().transferFailure = FakeSupervisor.fault(fault);
        List<NewFile> batch = List.of(NewFile.text(SandboxRig.path("a"), "a"));
        assertRefused(code, () -> rig.service.withFiles(id, call, files -> files.write(batch, false)));
        rig.assertRemoved(id, call, "stopped working");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSupervisorThatFallsSilentWhileABatchIsDroppedCostsTheSession(boolean failClosed) {
        open(failClosed);
        rig.supervisor().files().transferFailure = CallContext.cancellation();
        rig.supervisor().files().commitFailure = FakeSupervisor.fault(Fault.SILENT);
        List<NewFile> batch = List.of(NewFile.text(SandboxRig.path("a"), "a"));
        assertRefused(ErrorCode.TIMEOUT, () -> rig.service.withFiles(id, call, files -> files.write(batch, false)));
        rig.assertRemoved(id, call, "stopped working");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void unprovenCleanUpAlwaysCostsTheSession(boolean failClosed) {
        open(failClosed);
        rig.programs((sandbox, output, running) ->
                new Supervisor.Exit(Ending.EXITED, 0, false, Supervisor.Interpreter.NONE, 1, 0, 0, Set.of(), Set.of()));
        assertRefused(ErrorCode.PROCESS_CLEANUP_FAILED, () -> rig.run(id, call));
        rig.assertRemoved(id, call, "stopped working");
    }

    @ParameterizedTest
    @CsvSource({
        "true,OUTPUT_LIMIT,137,OUTPUT_LIMIT_EXCEEDED",
        "false,OUTPUT_LIMIT,137,OUTPUT_LIMIT_EXCEEDED",
        "true,OUT_OF_MEMORY,137,OUT_OF_MEMORY",
        "false,OUT_OF_MEMORY,137,OUT_OF_MEMORY",
        "true,EXITED,3,",
        "false,EXITED,3,",
        "true,EXITED,124,"
    })
    void aProgramsOwnFailureNeverCostsTheSession(
            boolean failClosed, Ending ending, int code, TerminationReason reason) {
        open(failClosed);
        rig.programs(FakeSupervisor.prints("partial", ending, code));
        RunResult result = rig.run(id, call);
        assertThat(result.exitCode()).isEqualTo(code);
        assertThat(result.terminationReason()).isEqualTo(reason);
        assertThat(result.timedOut()).isFalse();
        rig.assertKept(id, call);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFullDiskNeverCostsTheSession(boolean failClosed) {
        open(failClosed);
        rig.supervisor().files().full = true;
        assertThat(assertRefused(ErrorCode.WORKSPACE_LIMIT_EXCEEDED, () -> rig.write(id, "a")))
                .hasMessageContaining("64 MiB");
        rig.assertKept(id, call);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void manyFilesMadeByAProgramOnlyStopFurtherWrites(boolean failClosed) {
        open(failClosed);
        rig.programs((sandbox, output, running) -> {
            IntStream.range(0, 50).forEach(i -> sandbox.files().contents.put("made" + i, new byte[0]));
            return new Supervisor.Exit(
                    Ending.EXITED, 0, true, Supervisor.Interpreter.NONE, 1, 0, 0, Set.of(), Set.of());
        });
        assertThat(rig.run(id, call).exitCode()).isZero();
        assertRefused(ErrorCode.WORKSPACE_LIMIT_EXCEEDED, () -> rig.write(id, "one-more"));
        rig.assertKept(id, call);
    }

    @Test
    void aCancelThatRacesTheEndOfARunHasExactlyOneOutcome() {
        Random random = new Random(20_300_101);
        for (int round = 0; round < 400; round++) {
            open(true);
            CallContext racing = new CallContext();
            CountDownLatch started = new CountDownLatch(1);
            int programSteps = random.nextInt(20);
            int cancelSteps = random.nextInt(20);
            rig.programs((sandbox, output, running) -> {
                started.countDown();
                dawdle(programSteps);
                return new Supervisor.Exit(
                        Ending.EXITED, 0, true, Supervisor.Interpreter.NONE, 1, 0, 0, Set.of(), Set.of());
            });
            var run = inBackground(() -> rig.run(id, racing));
            waitFor(started);
            dawdle(cancelSteps);
            racing.cancel();
            if (racing.commitToReply()) {
                assertThat(run.join().exitCode()).isZero();
                rig.assertKept(id, racing);
            } else {
                assertRefused(ErrorCode.CANCELLED, run::join);
                rig.assertRemoved(id, racing, "cancelled");
            }
        }
    }

    private static void dawdle(int steps) {
        for (int i = 0; i < steps * 200; i++) {
            Thread.onSpinWait();
        }
    }
}
