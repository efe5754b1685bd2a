package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** run_command, in the toolbox and in other images. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CommandsIT {
    private Server server;
    private Box box;

    @BeforeAll
    void open() {
        server = new Server(TestEngine.DOCKER, "--spring.profiles.active=agent", "--code-sandbox.pool-size=0");
        box = server.open("toolbox-offline");
    }

    @AfterAll
    void close() {
        if (server != null) {
            assertThat(server.finish()).doesNotContain("ERROR");
        }
    }

    @Test
    void aCommandHasItsOwnFolderVariablesInputAndExitCode() {
        box.write("sub/x", "");
        JsonNode run = box.sh(
                "echo \"$PWD $WHO $(</dev/stdin)\"; echo no >&2; exit 7",
                "cwd",
                "sub",
                "env",
                Map.of("WHO", "$(id)", "PATH", "/nowhere"),
                "stdin",
                "in");

        assertThat(run.get("stdout").asString()).isEqualTo("/workspace/sub $(id) in\n");
        assertThat(run.get("stderr").asString()).isEqualTo("no\n");
        assertThat(run.get("exit_code").asInt()).isEqualTo(7);
        assertThat(stdout(box.sh("echo \"$PWD,$WHO,$(cat)\""))).isEqualTo("/workspace,,\n");
    }

    @Test
    void badInputIsNamed() {
        box.write("plain", "");
        assertThat(code(box.sh("true", "cwd", "../etc"))).isEqualTo("PATH_TRAVERSAL");
        assertThat(code(box.sh("true", "cwd", "absent"))).isEqualTo("FILE_NOT_FOUND");
        assertThat(code(box.sh("true", "cwd", "plain"))).isEqualTo("INVALID_PATH");
        assertThat(box.sh("true", "env", Map.of("A", 1)).toString()).contains("Each value in env must be a string");
        assertThat(box.sh("true", "env", Map.of("A=B", "")).toString()).contains("env has a name");
        assertThat(box.sh("#".repeat(131_072)).toString()).contains("under 128 KiB");
        assertThat(stdout(box.sh("#".repeat(131_071)))).isEmpty();
        assertThat(server.call("run_command", "command", "true", "background", true)
                        .toString())
                .contains("needs a session_id");
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 1 << 20})
    void theMiddleOfLongOutputIsDroppedAndCountedExactly(int shown) {
        JsonNode run = box.sh("seq 1000000; echo finished", "max_output_bytes", shown);

        long size = 6_888_896 + 9;
        assertThat(stdout(run))
                .startsWith("1\n2\n")
                .endsWith("1000000\nfinished\n")
                .contains("[... " + (size - shown) + " bytes omitted ...]");
        assertThat(run.get("stdout_bytes").asLong()).isEqualTo(size);
        assertThat(run.get("stdout_truncated").asBoolean()).isTrue();
        assertThat(run.has("termination_reason")).isFalse();
    }

    @Test
    void bothInterpretersOutliveACommandThatTimesOut() {
        box.python("a = 20");
        box.node("const b = 22");
        JsonNode run = box.sh("echo begun; sleep 100 | cat", "timeout_seconds", 1);

        assertThat(run.get("exit_code").asInt()).isEqualTo(124);
        assertThat(run.get("stdout").asString()).isEqualTo("begun\n");
        assertThat(run.get("hint").asString()).contains("background");
        assertThat(run.has("state_lost")).isFalse();
        assertThat(stdout(box.python("a")) + stdout(box.node("b"))).isEqualTo("20\n22\n");
    }

    @Test
    void theLossOfOneInterpreterIsNamedAndSparesTheOther() {
        stdout(box.node("const stays = 1"));
        String pid = stdout(box.python("import os; os.getpid()")).strip();
        JsonNode run = box.sh("kill -9 " + pid + "; while [ -e /proc/" + pid + " ]; do sleep .01; done");

        assertThat(run.get("state_lost").asBoolean()).isTrue();
        assertThat(run.get("hint").asString()).contains("earlier python cells");
        assertThat(stdout(box.node("stays"))).isEqualTo("1\n");
    }

    @Test
    void whatARunLeavesBehindIsKilledWithAHint() {
        box.python("kept = 1");
        box.write("leave.py", "import subprocess; subprocess.Popen(['sleep', '4321'], start_new_session=True)");
        for (JsonNode run : List.of(
                box.sh("(setsid nohup sleep 4321 >/dev/null 2>&1 &)"),
                box.call("run_python", "entrypoint", "leave.py"))) {
            assertThat(run.get("hint").asString()).contains("killed", "background");
        }
        assertThat(box.sh("pgrep -fx 'sleep 4321'").get("exit_code").asInt()).isEqualTo(1);
        assertThat(box.sh("true & wait").has("hint")).isFalse();
    }

    @Test
    void aProcessThatForksToStayAheadIsCaughtBesideAnInterpreter() {
        box.python("kept = 2");
        box.write(
                "hop.py",
                "import os\nwhile True:\n    if os.fork(): os._exit(0)\n    open('/tmp/hops', 'a').write('.')");
        box.sh("python3 -S hop.py; until [ -s /tmp/hops ]; do sleep .01; done");

        assertThat(stdout(box.sh("rm /tmp/hops; sleep .3; test ! -e /tmp/hops")))
                .isEmpty();
        assertThat(stdout(box.python("kept"))).isEqualTo("2\n");
    }

    @Test
    void withoutASessionItRunsInAFreshContainer() {
        assertThat(stdout(server.call("run_command", "command", "ls -A; touch made; id -u")))
                .isEqualTo("65532\n");
        assertThat(stdout(server.call("run_command", "command", "ls -A"))).isEmpty();
    }

    @Test
    void anImageWithoutBashNamesAProfileThatHasIt() {
        try (Box small = server.open("javascript-offline")) {
            for (boolean background : new boolean[] {false, true}) {
                JsonNode refusal = small.sh("true", "background", background);
                assertThat(code(refusal)).isEqualTo("INVALID_REQUEST");
                assertThat(refusal.toString()).contains("no bash", "toolbox-offline");
            }
            assertThat(stdout(small.node("1"))).isEqualTo("1\n");
        }
    }
}
