package io.codesandbox.sandbox;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.Background;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SessionId;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnedContainersTest {
    @Test
    void aRetryThatFailsAfterAnotherThreadHasRemovedTheContainerLeavesNothingPending(@TempDir Path folder) {
        SandboxRig rig = new SandboxRig(folder);
        SessionId id = rig.open();
        rig.engine.removable = name -> false;
        assertRefused(ErrorCode.CONTAINER_REMOVAL_FAILED, () -> rig.service.destroy(id, new CallContext()));
        assertThat(rig.service.status().pendingRemovals()).isOne();

        rig.engine.removable = name -> {
            rig.engine.removable = again -> true;
            assertThat(Background.inBackground(() -> rig.service.destroy(id, new CallContext()))
                            .join())
                    .isTrue();
            return false;
        };
        rig.reaper.retryRemovals();

        assertThat(rig.engine.containers).isEmpty();
        assertThat(rig.service.status().pendingRemovals()).isZero();
    }
}
