package io.codesandbox.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.Refusals;
import io.codesandbox.model.SessionId;
import io.codesandbox.sandbox.run.ShellCommand;
import io.codesandbox.supervisor.Supervisor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A running job is activity for the idle timeout, and never for the lifetime. */
class JobActivityTest {
    private static final ShellCommand COMMAND =
            new ShellCommand("work", PathRules.CANONICAL.orRoot(".", "cwd"), Map.of());

    private SandboxRig rig;
    private SessionId id;

    @BeforeEach
    void startAJob(@TempDir Path folder) {
        rig = new SandboxRig(folder, "commands=true", "idle-timeout=100", "max-lifetime=1000");
        id = rig.open();
        rig.service.startJob(id, COMMAND, SandboxRig.OPTIONS, new CallContext());
        rig.supervisor().jobs = new Supervisor.Jobs(Set.of(0), Duration.ZERO);
    }

    @Test
    void aSessionWithARunningJobLastsUntilItsLifetime() {
        rig.clock.advance(500);
        rig.reaper.expireSessions();
        assertThat(rig.list(id)).contains("main.js");

        rig.clock.advance(500);
        assertThat(Refusals.assertRefused(ErrorCode.SESSION_EXPIRED, () -> rig.list(id)))
                .hasMessageContaining("lifetime");
    }

    @Test
    void theIdleTimeCountsFromWhenTheLastJobEnded() {
        rig.clock.advance(300);
        rig.supervisor().jobs = new Supervisor.Jobs(Set.of(), Duration.ofSeconds(99));
        assertThat(rig.list(id)).contains("main.js");

        rig.clock.advance(100);
        rig.supervisor().jobs = new Supervisor.Jobs(Set.of(), Duration.ofSeconds(199));
        await().until(() -> {
            rig.reaper.expireSessions();
            return rig.engine.containers.isEmpty();
        });
        assertThat(Refusals.assertRefused(ErrorCode.SESSION_EXPIRED, () -> rig.list(id)))
                .hasMessageContaining("idle");
    }
}
