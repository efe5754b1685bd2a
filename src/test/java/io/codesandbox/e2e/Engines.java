package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.EngineUnderTest;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The engines as most users have them, in the virtual machine of .ci/engines, which runs this class. */
class Engines {
    @ParameterizedTest
    @ValueSource(strings = {"docker", "rootless-docker", "rootless-podman", "rootful-podman"})
    void cellsShareAVariableAndDoctorPasses(String engine) {
        try (Server server = new Server(TestEngine.DOCKER, launcher(engine))) {
            JsonNode created = server.call("create_sandbox", "profile", "javascript-offline");
            assertThat(created.has("session_id")).as("%s", created).isTrue();
            try (Box box = new Box(server, created.get("session_id").asString(), "")) {
                stdout(box.call("run_js_code", "code", "let x = 41"));

                assertThat(stdout(box.call("run_js_code", "code", "x + 1"))).isEqualTo("42\n");
                assertThat(stdout(box.call("run_js_code", "code", "console.log(require('os').release())")))
                        .as("the virtual machine's kernel")
                        .endsWith("-cloud-amd64\n");
            }
        }
        Command.run(launcher(engine, "doctor", "javascript")).succeeded();
    }

    @Test
    void anEngineThatReportsLimitsButDoesNotApplyThemRunsNothing() {
        try (Server server = new Server(TestEngine.DOCKER, launcher("cgroupfs-podman"))) {
            JsonNode run = server.call("run_js_code", "code", "console.log('ran')");

            assertThat(code(run)).isEqualTo("CONTAINER_UNAVAILABLE");
            assertThat(run.at("/error/message").asString()).contains("limit");
            assertThat(run.path("stdout").asString("")).isEmpty();
        }
    }

    private static ProcessBuilder launcher(String engine, String... arguments) {
        ProcessBuilder builder = EngineUnderTest.isolated(List.of());
        builder.command(variable("TEST_LAUNCHER")).command().addAll(List.of(arguments));
        builder.environment().keySet().removeIf(name -> name.startsWith("DOCKER_"));
        builder.environment()
                .put(
                        "DOCKER_HOST",
                        variable("TEST_" + engine.toUpperCase(Locale.ROOT).replace('-', '_')));
        return builder;
    }

    private static String variable(String name) {
        String value = System.getenv(name);
        assertThat(value).as("%s, which .ci/engines sets", name).isNotEmpty();
        return value;
    }
}
