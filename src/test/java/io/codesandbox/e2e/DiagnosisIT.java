package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator uses to find a fault: the trace, and the dev profile. */
class DiagnosisIT {
    private static final TestEngine ENGINE = TestEngine.DOCKER;

    @Test
    void theTraceFollowsEachCallAndHoldsNothingOfTheUsers() throws IOException {
        Path folder = Files.createDirectory(TestEngine.scratch().resolve("canary-folder"));
        Files.writeString(folder.resolve("canary-import"), "canary-data");
        ProcessBuilder launcher = ENGINE.launcher(
                "--debug",
                "--pass-through-env=SECRET",
                "--code-sandbox.import-dir=" + folder,
                "--code-sandbox.export-dir=" + folder);
        launcher.environment().putAll(Map.of("SECRET", "canary-secret", "CODE_SANDBOX_POOL_SIZE", "1"));
        try (Server server = new Server(ENGINE, launcher)) {
            Box box = server.open();
            box.write("canary.js", "console.log('canary-output'); throw Error('canary-error')");
            box.call("run_javascript", "entrypoint", "canary.js", "arguments", List.of("canary"), "stdin", "canary");
            box.call("edit_file", "path", "canary.js", "old_text", "canary-absent", "new_text", "canary");
            box.call("import_files", "paths", List.of("canary-import"));
            box.call("export_files", "paths", List.of("canary.js"));
            box.call("read_file", "path", "canary.js", "canary-field", 1);
            server.start("canary-tool");
            assertThat(stdout(server.call("run_js_code", "code", "console.log(process.env.SECRET)")))
                    .isEqualTo("canary-secret\n");
            ENGINE.cli("ps", "-q", "--filter", "label=" + TestEngine.OWN_LABEL)
                    .lines()
                    .forEach(container -> Command.run("docker", "kill", container));
            assertThat(code(box.call("list_files"))).isEqualTo("CONTAINER_UNAVAILABLE");

            assertThat(server.finish())
                    .containsPattern("DEBUG: \\d{4}-\\S+Z \\[call 1] create_sandbox ended with ok after \\d+ ms")
                    .containsSubsequence(
                            "[call 1] Pool: no spare is ready for javascript-offline sessions",
                            "[call 3] run_javascript started",
                            "[call 3] Supervisor request RUN",
                            "[call 3] The program ended as EXITED with code 1",
                            "[call 4] edit_file ended with INVALID_REQUEST",
                            "A session ended: BROKEN",
                            "Caused by: io.codesandbox.supervisor.SupervisorException\n\tat ")
                    .contains("Sweep: the engine lists")
                    .doesNotContain("canary", box.id())
                    .doesNotContainPattern("[0-9a-f]{12}");
            assertThat(server.otherLines()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"doctor", "setup"})
    void aCommandIsTracedUnderTheDevProfileWhileItsPortIsTaken(String command) throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ProcessBuilder launcher = ENGINE.launcher(
                    command,
                    "javascript",
                    "--debug",
                    "--spring.profiles.active=dev",
                    "--server.port=" + taken.getLocalPort());
            if (command.equals("setup")) {
                launcher.command(
                        Stream.concat(launcher.command().stream(), Stream.of("--prefix=" + TestEngine.scratch()))
                                .toList());
            }
            Command run = Command.run(launcher);
            assertThat(run.succeeded()).doesNotContain("DEBUG");
            assertThat(run.stderr()).contains("code-sandbox-mcp DEBUG: ").doesNotContainPattern("[0-9a-f]{12}");
        }
    }
}
