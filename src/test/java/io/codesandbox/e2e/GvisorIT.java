package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class GvisorIT {
    @Test
    void bothLanguagesRunUnderGvisor() {
        TestEngine docker = TestEngine.DOCKER;
        ProcessBuilder launcher = docker.launcher();
        TestEngine.require(
                docker.cli("info", "--format", "{{json .Runtimes}}").contains("\"runsc\""), "Docker's runsc runtime");
        launcher.environment().put("CODE_SANDBOX_RUNTIME", "runsc");
        try (Server server = new Server(docker, launcher);
                Box box = server.open()) {
            JsonNode container = docker.inspect(box.container());
            assertThat(container.at("/HostConfig/Runtime").asString()).isEqualTo("runsc");
            Isolation.assertSeenByTheEngine(container);
            box.write("lib/n.cjs", "module.exports = 42");
            assertThat(stdout(box.js("""
                    fs.writeFileSync('out.txt', String(require('./lib/n.cjs')));
                    console.log(process.getuid(), Object.keys(require('os').networkInterfaces()).join())"""))).isEqualTo("65532 lo\n");
            assertThat(box.call("read_file", "path", "out.txt").get("content").asString())
                    .isEqualTo("42");
            assertThat(stdout(server.call("run_python_code", "code", "import numpy; print(numpy.arange(4).sum())")))
                    .isEqualTo("6\n");
            box.call("run_js_code", "code", "const kept = 1");
            assertThat(stdout(box.call("run_js_code", "code", "kept"))).isEqualTo("1\n");
            assertThat(box.js("for (;;);", "timeout_seconds", 1)
                            .get("timed_out")
                            .asBoolean())
                    .isTrue();
            assertThat(docker.containers()).doesNotContain(box.container());
        }
        assertThat(Command.run(docker.launcher("doctor", "javascript", "--code-sandbox.runtime=runsc"))
                        .succeeded())
                .containsPattern("not checkable +seccomp")
                .containsPattern("pass +network")
                .contains(" 0 failed");
    }

    @Test
    void interruptsJobsAndForksWorkUnderGvisor() {
        TestEngine.DOCKER.setUp();
        TestEngine.require(
                TestEngine.DOCKER.cli("info", "--format", "{{json .Runtimes}}").contains("\"runsc\""),
                "Docker's runsc runtime");
        SurvivalContract.assertHolds(TestEngine.DOCKER, "--code-sandbox.runtime=runsc");
    }
}
