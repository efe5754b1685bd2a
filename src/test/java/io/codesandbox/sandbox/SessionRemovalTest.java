package io.codesandbox.sandbox;

import static io.codesandbox.model.Background.awaitParked;
import static io.codesandbox.model.Background.inBackground;
import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SessionId;
import io.codesandbox.supervisor.Supervisor;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionRemovalTest {
    @TempDir
    Path folder;

    @Test
    void destroyRemovesOnceAndFreesTheSlot() {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=1");
        SessionId id = rig.open();
        CallContext call = new CallContext();
        assertThat(rig.service.destroy(id, call)).isTrue();
        rig.assertRemoved(id, call, "was destroyed");
        assertThat(rig.service.destroy(id, new CallContext())).isFalse();
        rig.open();
        assertRefused(ErrorCode.SESSION_LIMIT_EXCEEDED, rig::open);
    }

    @Test
    void anUnknownSessionIsInvalidAndNotQuoted() {
        SandboxRig rig = new SandboxRig(folder);
        SessionId id = SessionId.random();
        assertThat(assertRefused(ErrorCode.INVALID_SESSION, () -> rig.list(id))).hasMessageNotContaining(id.value());
        assertThat(rig.service.destroy(id, new CallContext())).isFalse();
    }

    @Test
    void destroyWaitsNeitherForARunNorForTheCallsBehindIt() {
        SandboxRig rig = new SandboxRig(folder);
        SessionId id = rig.open();
        HeldProgram program = rig.hold();
        var run = inBackground(() -> rig.run(id, new CallContext()));
        program.awaitStart();
        var waiting = awaitParked(() -> rig.list(id));
        assertThat(waiting).isNotDone();
        assertThat(inBackground(() -> rig.service.destroy(id, new CallContext()))
                        .join())
                .isTrue();
        assertThat(assertRefused(ErrorCode.INVALID_SESSION, run::join).run().stdout())
                .isEqualTo("partial");
        assertRefused(ErrorCode.INVALID_SESSION, waiting::join);
        assertThat(rig.engine.containers).isEmpty();
    }

    @Test
    void destroyRetriesAFailedRemoval() {
        SandboxRig rig = new SandboxRig(folder);
        SessionId id = rig.open();
        rig.engine.removable = name -> false;
        CallContext failed = new CallContext();
        assertRefused(ErrorCode.CONTAINER_REMOVAL_FAILED, () -> rig.service.destroy(id, failed));
        assertThat(failed.cleanup()).isEqualTo(CallContext.Cleanup.FAILED);
        assertRefused(ErrorCode.INVALID_SESSION, () -> rig.list(id));
        assertThat(rig.service.status()).isEqualTo(new SandboxService.Status(0, 0, 1));
        rig.engine.removable = name -> true;
        CallContext retry = new CallContext();
        assertThat(rig.service.destroy(id, retry)).isTrue();
        rig.assertRemoved(id, retry, "was destroyed");
        assertThat(rig.service.status()).isEqualTo(new SandboxService.Status(0, 0, 0));
    }

    @Test
    void theReaperRetriesAFailedRemovalAndTheSlotIsHeldUntilThen() {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=1");
        SessionId id = rig.open();
        rig.engine.removable = name -> false;
        rig.programs(FakeSupervisor.prints("partial", Supervisor.Ending.TIMEOUT, 137));
        assertThat(assertRefused(ErrorCode.CONTAINER_REMOVAL_FAILED, () -> rig.run(id, new CallContext()))
                        .run()
                        .stdout())
                .isEqualTo("partial");
        rig.reaper.retryRemovals();
        assertRefused(ErrorCode.SESSION_LIMIT_EXCEEDED, rig::open);
        rig.engine.removable = name -> true;
        rig.reaper.retryRemovals();
        assertThat(rig.engine.containers).isEmpty();
        assertThat(assertRefused(ErrorCode.INVALID_SESSION, () -> rig.list(id))).hasMessageContaining("timed out");
        assertThat(rig.list(rig.open())).containsExactly("main.js");
    }

    @Test
    void shutdownRemovesEveryContainerAndStartsNoMore() {
        SandboxRig rig = new SandboxRig(folder);
        SessionId id = rig.open();
        HeldProgram program = rig.hold();
        var oneShot = inBackground(() -> rig.runOnce(new CallContext()));
        program.awaitStart();
        rig.service.destroy();
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, oneShot::join);
        await().until(rig.engine.containers::isEmpty);
        assertThat(assertRefused(ErrorCode.INVALID_SESSION, () -> rig.list(id))).hasMessageContaining("shutting down");
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, rig::open);
        assertThat(rig.engine.launches).hasSize(2);
    }

    @Test
    void shutdownDoesNotLetARemovalOvertakeACreation() {
        SandboxRig rig = new SandboxRig(folder);
        List<String> order = new CopyOnWriteArrayList<>();
        rig.engine.removable = name -> order.add("removed");
        rig.engine.onStart = () -> {
            rig.service.destroy();
            order.add("created");
        };
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, rig::open);
        assertThat(order).containsExactly("created", "removed");
    }

    @Test
    void aContainerThatStartsDuringShutdownIsClosedToo() {
        SandboxRig rig = new SandboxRig(folder);
        rig.engine.onStart = rig.service::destroy;
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, rig::open);
        assertThat(rig.supervisor().closed).isDone();
        assertThat(rig.engine.containers).isEmpty();
    }
}
