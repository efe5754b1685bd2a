package io.codesandbox.sandbox;

import static io.codesandbox.model.Background.inBackground;
import static io.codesandbox.model.Background.waitFor;
import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.supervisor.SupervisorException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SessionStartTest {
    @TempDir
    Path folder;

    @Test
    void aSessionGetsARandomIdAndItsLimits() {
        SandboxRig rig = new SandboxRig(folder);
        SandboxService.Created created = rig.service.create(null, new CallContext());
        assertThat(created.sessionId())
                .matches("[A-Za-z0-9_-]{43}")
                .isNotEqualTo(rig.open().value());
        assertThat(created.expiresAt()).isEqualTo("2030-01-01T00:10:00Z");
        assertThat(created.profile()).isEqualTo("javascript-offline");
        assertThat(created.idleTimeoutSeconds()).isEqualTo(180);
        assertThat(rig.engine.launches.get(0).name()).doesNotContain(created.sessionId());
    }

    @Test
    void sessionsThatAreStillStartingCountAgainstTheCap() {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=3");
        CountDownLatch decided = new CountDownLatch(16);
        rig.engine.onStart = () -> {
            decided.countDown();
            waitFor(decided);
        };
        var creates = IntStream.range(0, 16)
                .mapToObj(i -> inBackground(() -> {
                    try {
                        rig.open();
                        return "ok";
                    } catch (SandboxException e) {
                        decided.countDown();
                        return e.code().name();
                    }
                }))
                .toList();
        assertThat(creates.stream().map(CompletableFuture::join).filter(result -> !result.equals("ok")))
                .hasSize(13)
                .containsOnly("SESSION_LIMIT_EXCEEDED");
        assertThat(rig.engine.launches).hasSize(3);
    }

    @Test
    void aFailedStartReleasesItsSlotAndItsContainer() {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=1");
        rig.engine.onStart = () -> {
            throw new SandboxException(ErrorCode.CONTAINER_START_FAILED, "No.");
        };
        assertRefused(ErrorCode.CONTAINER_START_FAILED, rig::open);
        assertThat(rig.engine.containers).isEmpty();
        rig.engine.onStart = () -> {};
        assertThat(rig.list(rig.open())).containsExactly("main.js");
    }

    @ParameterizedTest
    @EnumSource(SupervisorException.Fault.class)
    void aFailedGreetingReleasesItsSlotAndItsContainer(SupervisorException.Fault fault) {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=1");
        rig.onConnect = () -> {
            throw FakeSupervisor.fault(fault);
        };
        assertRefused(ErrorCode.CONTAINER_START_FAILED, rig::open);
        assertThat(rig.engine.containers).isEmpty();
        rig.onConnect = () -> {};
        assertThat(rig.list(rig.open())).containsExactly("main.js");
    }

    @Test
    void createsFailOnlyUntilAnEngineAppears() {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=1");
        rig.engine.available = false;
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, rig::open);
        rig.engine.available = true;
        assertThat(rig.list(rig.open())).containsExactly("main.js");
    }

    @Test
    void aCancelledCreateLeavesNothingBehind() {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=1");
        CallContext call = new CallContext();
        rig.engine.onStart = call::cancel;
        assertRefused(ErrorCode.CANCELLED, () -> rig.service.create(null, call));
        assertThat(rig.engine.containers).isEmpty();
        assertThat(rig.list(rig.open())).containsExactly("main.js");
    }
}
