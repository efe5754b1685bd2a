package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import tools.jackson.databind.JsonNode;

/** Which processes an interrupt reaches, and what is kept when it comes early or is ignored. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class InterruptScopeIT {
    private Server server;
    private Box box;

    @BeforeAll
    void open() {
        server = new Server(TestEngine.DOCKER, "--spring.profiles.active=agent");
        box = server.open("toolbox-offline");
    }

    @AfterAll
    void close() {
        if (server != null) {
            server.close();
        }
    }

    @Test
    void anInterruptReachesThisCellsProcessesAndSparesThoseOfEarlierOnes() {
        String job = box.job("sleep 600");
        stdout(
                box.python(
                        "import multiprocessing, os; pool = multiprocessing.Pool(2); workers = [p.pid for p in multiprocessing.active_children()]"));
        JsonNode run = box.python("if os.system('sleep 600'): raise KeyboardInterrupt", "timeout_seconds", 1);

        assertThat(run.get("exit_code").asInt()).isEqualTo(124);
        assertThat(run.has("state_lost")).isFalse();
        assertThat(run.get("hint").asString()).contains("interrupted", "kept");
        assertThat(
                        stdout(
                                box.python(
                                        "pool.map(abs, [-1]), sorted(workers) == sorted(p.pid for p in multiprocessing.active_children())")))
                .isEqualTo("([1], True)\n");
        assertThat(box.check(job, "stop", true).get("exit_code").asInt()).isEqualTo(143);
    }

    @Test
    void aFloodAndACancelKeepTheVariables() {
        stdout(box.python("import time; kept = 5"));
        JsonNode flood = box.python("while True: print('x' * 999)");
        int call = box.start("run_python_code", "code", "time.sleep(600)", "timeout_seconds", 600);
        Samples.pause(300);
        server.notify("notifications/cancelled", Map.of("requestId", call));
        JsonNode next = box.python("kept");

        assertThat(flood.get("termination_reason").asString()).isEqualTo("OUTPUT_LIMIT_EXCEEDED");
        assertThat(flood.get("exit_code").asInt()).isEqualTo(137);
        assertThat(stdout(next)).isEqualTo("5\n");
        assertThat(flood.has("state_lost") || next.has("state_lost")).isFalse();
    }

    @Test
    void aCancelThatFollowsItsCallAtOnceKeepsTheVariables() {
        stdout(box.python("early = 6"));
        for (int pause = 0; pause < 10; pause++) {
            int call = box.start("run_python_code", "code", "while True: pass", "timeout_seconds", 600);
            Samples.pause(pause);
            server.notify("notifications/cancelled", Map.of("requestId", call));
            assertThat(stdout(box.python("early"))).isEqualTo("6\n");
        }
    }

    @Test
    void aCellThatWillNotStopCostsOnlyItsOwnInterpreterAndItsProcesses() {
        stdout(box.node("const stays = 1"));
        stdout(box.python("import subprocess; child = subprocess.Popen(['sleep', '7004'])"));
        JsonNode run = box.python(
                "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass", "timeout_seconds", 1);

        assertThat(run.get("timed_out").asBoolean() && run.get("state_lost").asBoolean())
                .isTrue();
        assertThat(box.sh("pgrep -fx 'sleep 7004'").get("exit_code").asInt()).isEqualTo(1);
        assertThat(stdout(box.node("stays"))).isEqualTo("1\n");
    }
}
