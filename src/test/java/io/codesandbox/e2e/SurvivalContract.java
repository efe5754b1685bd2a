package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.EngineUnderTest;
import io.codesandbox.testing.Server;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Interrupts, jobs and forks, as they must work on every engine and runtime. The engine must have the toolbox. */
final class SurvivalContract {
    private SurvivalContract() {}

    static void assertHolds(EngineUnderTest engine, String... flags) {
        String[] agent = Stream.concat(
                        Stream.of(
                                "--spring.profiles.active=agent",
                                "--code-sandbox.memory=1GB",
                                "--code-sandbox.workspace-size=64MB"),
                        Stream.of(flags))
                .toArray(String[]::new);
        try (Server server = new Server(engine, agent);
                Box box = server.open("toolbox-offline")) {
            stdout(box.python("prices = [2, 3, 7]"));
            stdout(box.node("const total = 12"));
            String job = box.job(
                    "(setsid sleep 7005 &); echo up; until [ -e go ]; do sleep .05; done; echo seen; touch done; sleep 7005");
            assertInterruptsKeepVariables(box);
            assertTheJobRanOnAndStopsWhole(box, job);
            assertAForkIsASeparateCopy(box);
        }
    }

    private static void assertInterruptsKeepVariables(Box box) {
        for (JsonNode run : List.of(
                box.python("while True: pass", "timeout_seconds", 1), box.node("for (;;);", "timeout_seconds", 1))) {
            assertThat(run.get("exit_code").asInt()).isEqualTo(124);
            assertThat(run.has("state_lost")).as("%s", run).isFalse();
        }
        assertThat(stdout(box.python("sum(prices)")) + stdout(box.node("total")))
                .isEqualTo("12\n12\n");
    }

    private static void assertTheJobRanOnAndStopsWhole(Box box, String job) {
        box.write("go", "");
        EngineUnderTest.within(30).until(() -> box.paths().contains("done"));
        assertThat(box.sh("sleep 7006 & until [ $(pgrep -cfx 'sleep 7005') = 2 ]; do sleep .05; done")
                        .get("hint")
                        .asString())
                .contains("killed");
        JsonNode stopped = box.check(job, "stop", true);

        assertThat(stopped.get("stdout").asString()).isEqualTo("up\nseen\n");
        assertThat(stopped.get("running").asBoolean()).isFalse();
        assertThat(box.sh("pgrep -cfx 'sleep 700.'").get("stdout").asString()).isEqualTo("0\n");
    }

    private static void assertAForkIsASeparateCopy(Box box) {
        stdout(box.sh("mkdir empty; echo 'echo ran' > script; chmod +x script; ln -s script link"));
        try (Box fork = box.sibling(box.call("fork_sandbox"))) {
            assertThat(stdout(fork.sh("./link && rmdir empty"))).isEqualTo("ran\n");
            assertThat(stdout(fork.python("prices.append(8); sum(prices)"))).isEqualTo("20\n");
        }
        assertThat(stdout(box.python("import os; sum(prices), os.path.isdir('empty')")))
                .isEqualTo("(12, True)\n");
    }
}
