package io.codesandbox.faults;

import static io.codesandbox.faults.Stage.patiently;
import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.codesandbox.faults.DaemonProxy.Hold;
import io.codesandbox.faults.DaemonProxy.Step;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import tools.jackson.databind.JsonNode;

/** The daemon or the server fails in the middle of a call. The tests wait out real deadlines, side by side. */
@EnabledOnOs(OS.LINUX)
class EngineFaultsIT {
    /** The shortest, after which a sweep takes a container that was never started. */
    private static final String SHORT_LIFE = "--code-sandbox.max-lifetime=30";

    @BeforeAll
    static void install() {
        TestEngine.DOCKER.setUp();
    }

    @Test
    @Execution(CONCURRENT)
    void theDaemonStopsDuringARunAndComesBack() throws IOException {
        try (Stage stage = new Stage()) {
            Box idle = stage.open();
            Box busy = stage.open();
            int run = stage.startEndlessRun(busy, 120);
            stage.daemon.stop();

            JsonNode broken = stage.server.payload(run);
            assertThat(code(broken)).isEqualTo("CONTAINER_REMOVAL_FAILED");
            assertThat(broken.get("stdout").asString()).isEqualTo("started\n");
            assertThat(code(stage.server.call("create_sandbox"))).isEqualTo("CONTAINER_UNAVAILABLE");
            assertThat(code(stage.server.call("run_js_code", "code", "1"))).isEqualTo("CONTAINER_UNAVAILABLE");

            stage.daemon.start();
            assertThat(code(busy.call("list_files"))).isEqualTo("INVALID_SESSION");
            // More than the buffers on the way hold, so the writer has to learn that nobody reads.
            JsonNode written = idle.write("large", "x".repeat(2 << 20));
            assertThat(code(written)).isEqualTo("CONTAINER_UNAVAILABLE");
            assertThat(written.get("session_destroyed").asBoolean()).isTrue();
            stage.assertRecovered();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void theDaemonRestartsAtEachStepOfACreation() throws IOException {
        try (Stage stage = new Stage("--code-sandbox.max-sessions=1")) {
            for (Step step : List.of(Step.CREATE, Step.ATTACH, Step.START)) {
                Hold answer = stage.daemon.holdAnswer(step);
                int create = stage.server.start("create_sandbox");
                answer.awaitReached();
                assertThat(stage.daemon.states()).hasSize(1);
                stage.daemon.stop();
                assertThat(code(stage.server.payload(create))).as("%s", step).isEqualTo("CONTAINER_START_FAILED");
                answer.release();
                stage.daemon.start();
                stage.awaitNoContainers();
            }
            stage.assertRecovered();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void theDaemonHangsWhileStreamsAreOpen() throws IOException {
        try (Stage stage = new Stage("--code-sandbox.max-sessions=4")) {
            Box writing = stage.open();
            Box cancelled = stage.open();
            Box running = stage.open();
            int abandoned = stage.startEndlessRun(cancelled, 120);
            int run = stage.startEndlessRun(running, 12);
            stage.daemon.hang();

            int write = writing.start("write_files", "files", List.of(Map.of("path", "a", "content", "a")));
            int create = stage.server.start("create_sandbox");
            stage.server.notify("notifications/cancelled", Map.of("requestId", abandoned));
            assertThat(stage.server.await(stage.server.send("ping", Map.of()))).isEmpty();
            assertThat(stage.server.answered(create)).isFalse();

            assertThat(code(stage.server.payload(create))).isEqualTo("CONTAINER_UNAVAILABLE");
            assertThat(code(stage.server.payload(write))).isEqualTo("CONTAINER_REMOVAL_FAILED");
            JsonNode silent = stage.server.payload(run);
            assertThat(code(silent)).isEqualTo("CONTAINER_REMOVAL_FAILED");
            assertThat(silent.get("stdout").asString()).isEqualTo("started\n");
            assertThat(code(cancelled.call("list_files"))).isEqualTo("INVALID_SESSION");

            stage.daemon.resume();
            stage.assertRecovered();
            assertThat(stage.server.answered(abandoned)).isFalse();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aCreationThatCompletesAfterItsDeadlineIsSweptAndOtherSessionsGoOn() throws IOException {
        try (Stage stage = new Stage()) {
            Box bystander = stage.open();
            Hold request = stage.daemon.holdRequest(Step.CREATE);
            // A one-shot run's container expires 45 s after its timeout.
            assertThat(code(stage.server.call("run_js_code", "code", "1", "timeout_seconds", 1)))
                    .isEqualTo("CONTAINER_START_FAILED");
            assertThat(stdout(bystander.js("console.log('alive')"))).isEqualTo("alive\n");
            bystander.close();

            request.release();
            patiently().until(stage.daemon::states, List.of("created")::equals);
            stage.assertRecovered();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void whatAServerKilledDuringACreationLeavesIsSweptByARunningPeer() throws Exception {
        try (Stage stage = new Stage();
                Server early = stage.anotherServer(SHORT_LIFE);
                Server late = stage.anotherServer()) {
            stage.daemon.refuseOnly(Step.LIST); // no sweep yet
            List<Hold> holds = List.of(
                    holdCreation(early, stage.daemon.holdAnswer(Step.CREATE)),
                    holdCreation(early, stage.daemon.holdAnswer(Step.ATTACH)),
                    holdCreation(late, stage.daemon.holdRequest(Step.START)),
                    holdCreation(late, stage.daemon.holdAnswer(Step.START)));
            assertThat(stage.daemon.states()).containsExactlyInAnyOrder("created", "created", "created", "running");

            for (Server doomed : List.of(early, late)) {
                doomed.process().toHandle().destroyForcibly();
                doomed.process().waitFor();
            }
            holds.forEach(Hold::release);
            // Those that run end by themselves, long before their lifetime does.
            patiently().until(stage.daemon::states, List.of("created", "created")::equals);
            stage.daemon.refuseOnly();
            stage.assertRecovered();
        }
    }

    private static Hold holdCreation(Server server, Hold hold) {
        server.start("create_sandbox");
        hold.awaitReached();
        return hold;
    }

    @Test
    @Execution(CONCURRENT)
    void aContainerIsRemovedFromOutsideDuringARunOrAWrite() throws IOException {
        try (Stage stage = new Stage()) {
            Box running = stage.open();
            int run = stage.startEndlessRun(running, 120);
            TestEngine.DOCKER.cli("rm", "--force", running.container());
            JsonNode broken = stage.server.payload(run);
            assertThat(code(broken)).isEqualTo("CONTAINER_UNAVAILABLE");
            assertThat(broken.get("stdout").asString()).isEqualTo("started\n");
            assertThat(broken.get("session_destroyed").asBoolean()).isTrue();

            // A run's input is sent without waiting for an answer, and is more than the buffers on the way hold.
            Box idle = stage.open();
            TestEngine.DOCKER.cli("rm", "--force", idle.container());
            assertThat(code(idle.call("run_js_code", "code", "1", "stdin", "x".repeat(2 << 20))))
                    .isEqualTo("CONTAINER_UNAVAILABLE");
            stage.assertRecovered();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aRemovalFailsAndThenSucceeds() throws IOException {
        try (Stage stage = new Stage("--code-sandbox.max-sessions=2")) {
            Box box = stage.open();
            stage.daemon.refuseOnly(Step.START, Step.REMOVE);
            // Only the server can remove a container that never ran.
            JsonNode refused = stage.server.call("create_sandbox");
            assertThat(code(refused)).isEqualTo("CONTAINER_START_FAILED");
            for (int attempt = 0; attempt < 2; attempt++) {
                JsonNode failed = box.call("destroy_sandbox");
                assertThat(code(failed)).isEqualTo("CONTAINER_REMOVAL_FAILED");
                assertThat(refused.toString() + failed).doesNotContain("daemon-words", "session_destroyed");
            }
            assertThat(code(box.call("list_files"))).isEqualTo("INVALID_SESSION");
            patiently().until(stage.daemon::states, List.of("created")::equals);

            stage.daemon.refuseOnly(Step.LIST); // so that no sweep does the work of the retries
            stage.awaitNoContainers();
            assertThat(box.call("destroy_sandbox").get("ok").asBoolean()).isTrue();
            stage.assertRecovered();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void theLifetimeEndsDuringARun() throws IOException {
        try (Stage stage = new Stage(SHORT_LIFE)) {
            Box box = stage.open();
            JsonNode run = stage.server.payload(stage.startEndlessRun(box, 120));
            assertThat(run.path("termination_reason").asString()).as("%s", run).isEqualTo("SESSION_EXPIRED");
            assertThat(run.get("stdout").asString()).isEqualTo("started\n");
            assertThat(run.get("session_destroyed").asBoolean()).isTrue();
            assertThat(code(box.call("list_files"))).isEqualTo("SESSION_EXPIRED");
            stage.assertRecovered();
        }
    }
}
