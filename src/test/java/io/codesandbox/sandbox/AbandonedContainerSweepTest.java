package io.codesandbox.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.engine.ContainerEngine;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AbandonedContainerSweepTest {
    @TempDir
    Path folder;

    private SandboxRig rig;

    @BeforeEach
    void makeRig() {
        rig = new SandboxRig(folder, "max-lifetime=600");
    }

    private void leave(String id, ContainerEngine.State state, Long created, Long expires) {
        rig.engine.containers.add(id);
        rig.engine.listed.add(new ContainerEngine.Managed(id, state, fromNow(created), fromNow(expires)));
    }

    private static Instant fromNow(Long seconds) {
        return seconds == null ? null : MutableClock.START.plusSeconds(seconds);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "stopped, STOPPED, -5, 500, true",
        "stopped without an expiry, STOPPED, -700, , true",
        "expired, LIVE, -100, -5, true",
        "expired with no creation time, LIVE, , -5, true",
        "live, LIVE, -100, 500, false",
        "live with a longer lifetime than ours, LIVE, -5000, 500, false",
        "in its last second, LIVE, -600, 0, false",
        "just created, CREATED, -5, 595, false",
        "created and never started, CREATED, -120, 480, true",
        "created at an unknown time, CREATED, , 480, false",
        "no expiry and young, LIVE, -599, , false",
        "no expiry and old, LIVE, -601, , true",
        "no expiry and not started, CREATED, -120, , false",
        "no times at all, LIVE, , , false"
    })
    void onlyAbandonedContainersAreRemoved(
            String id, ContainerEngine.State state, Long created, Long expires, boolean removed) {
        leave(id, state, created, expires);
        rig.reaper.sweep();
        assertThat(rig.engine.containers.isEmpty()).isEqualTo(removed);
    }

    @Test
    void oneFailedRemovalDoesNotSpareTheRest() {
        leave("stuck", ContainerEngine.State.STOPPED, -5L, 5L);
        leave("other", ContainerEngine.State.STOPPED, -5L, 5L);
        rig.engine.removable = id -> !id.equals("stuck");
        rig.reaper.sweep();
        assertThat(rig.engine.containers).containsExactly("stuck");
    }

    @Test
    void theSweepGoesOnAfterAnOutageAndTakesWhatAppearsLater() {
        leave("early", ContainerEngine.State.STOPPED, -5L, 5L);
        rig.engine.available = false;
        rig.reaper.sweep();
        rig.engine.available = true;
        rig.reaper.sweep();
        assertThat(rig.engine.containers).isEmpty();
        leave("late", ContainerEngine.State.STOPPED, -5L, 5L);
        rig.reaper.sweep();
        assertThat(rig.engine.containers).isEmpty();
    }

    @Test
    void aNewContainerIsSparedEvenIfTheEnginesClockIsBehind() {
        rig.reaper.sweep();
        leave("starting", ContainerEngine.State.CREATED, -3600L, 600L);
        rig.reaper.sweep();
        assertThat(rig.engine.containers).containsExactly("starting");
        rig.reaper.sweep();
        assertThat(rig.engine.containers).isEmpty();
    }
}
