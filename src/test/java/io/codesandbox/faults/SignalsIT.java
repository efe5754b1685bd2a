package io.codesandbox.faults;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.codesandbox.faults.DaemonProxy.Hold;
import io.codesandbox.faults.DaemonProxy.Step;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server is suspended, or told to stop. A paused container cannot end by itself, so only the server removes it. */
@EnabledOnOs(OS.LINUX)
class SignalsIT {
    /** Several times what the server allows itself, and less than any one engine call may take. */
    private static final int EXIT_SECONDS = 8;

    @BeforeAll
    static void install() {
        TestEngine.DOCKER.setUp();
    }

    private static void stop(Server server, String how) throws IOException {
        if (how.equals("EOF")) {
            server.process().getOutputStream().close();
        } else {
            server.signal(how);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"EOF", "TERM"})
    @Execution(CONCURRENT)
    void aPausedContainerIsRemovedAtShutdown(String how) throws IOException {
        try (Stage stage = new Stage()) {
            TestEngine.DOCKER.cli("pause", stage.open().container());
            stop(stage.server, how);
            assertThat(stage.server.process().onExit()).succeedsWithin(Duration.ofSeconds(EXIT_SECONDS));
            stage.awaitNoContainers();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void everyRemovalIsSentWithoutWaitingForAnotherAndOutlivesAKill() throws IOException {
        try (Stage stage = new Stage()) {
            TestEngine.DOCKER.cli(
                    "pause", stage.open().container(), stage.open().container());
            Hold answer = stage.daemon.holdAnswer(Step.REMOVE);
            stage.server.signal("INT");
            stage.server.signal("TERM");
            answer.awaitReached();
            stage.server.process().toHandle().destroyForcibly();
            stage.awaitNoContainers();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"EOF", "TERM"})
    @Execution(CONCURRENT)
    void theExitDoesNotWaitForAnEngineThatHangs(String how) throws IOException {
        try (Stage stage = new Stage()) {
            stage.startEndlessRun(stage.open(), 120);
            Hold creation = stage.daemon.holdRequest(Step.CREATE);
            stage.server.start("create_sandbox");
            creation.awaitReached();
            stage.daemon.hang();
            stop(stage.server, how);
            assertThat(stage.server.process().onExit()).succeedsWithin(Duration.ofSeconds(EXIT_SECONDS));
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aRunAndACreationOutlastASuspensionPastTheirDeadlines() throws Exception {
        try (Stage stage = new Stage()) {
            Box box = stage.open();
            Hold creation = stage.daemon.holdAnswer(Step.CREATE);
            int create = stage.server.start("create_sandbox");
            creation.awaitReached();
            int run = box.start(
                    "run_js_code",
                    "timeout_seconds",
                    10,
                    "code",
                    "await new Promise(done => setTimeout(done, 3000)); console.log('done')");
            Thread.sleep(1000);
            stage.server.signal("STOP");
            Thread.sleep(35_000);
            stage.server.signal("CONT");
            creation.release();

            assertThat(stdout(stage.server.payload(run))).isEqualTo("done\n");
            assertThat(box.isAlive()).isTrue();
            assertThat(stage.server.payload(create).path("ok").asBoolean()).isTrue();
        }
    }
}
