package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class StatusIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    @Test
    void itShowsTheEngineItsImagesTheSandboxesByProfileAndEachSettingsSource() {
        String profile = "p" + UUID.randomUUID();
        try (Server server = new Server(DOCKER, "--code-sandbox.profiles." + profile + ".language=javascript")) {
            List<String> sessions = Stream.generate(() -> server.call("create_sandbox", "profile", profile)
                            .get("session_id")
                            .asString())
                    .limit(2)
                    .toList();

            String json = Command.run(DOCKER.launcher("status", "--json", "--spring.profiles.active=strict"))
                    .succeeded();

            JsonNode status = JsonMapper.shared().readTree(json);
            assertThat(json).doesNotContain(sessions);
            assertThat(status.get("engine").asString()).startsWith("Docker ");
            assertThat(status.get("sandboxes").get(profile).asInt()).isEqualTo(2);
            assertThat(status.at("/images/0").toString())
                    .isEqualTo(
                            "{\"name\":\"%s\",\"standing\":\"current\",\"bytes\":%s}",
                            BuiltInImage.JAVASCRIPT.reference(),
                            DOCKER.cli("image", "inspect", "--format={{.Size}}", BuiltInImage.JAVASCRIPT.reference())
                                    .strip());
            assertThat(status.get("settings").toString())
                    .contains("{\"name\":\"code-sandbox.memory\",\"value\":\"256MiB\",\"source\":\"profile strict\"}");
        }
    }

    @Test
    void withNoEngineItFailsAndStillShowsTheSettings() {
        ProcessBuilder launcher = DOCKER.launcher("status", "--code-sandbox.pids=77");
        launcher.environment()
                .put("DOCKER_HOST", "unix://" + TestEngine.scratch().resolve("absent.sock"));

        Command status = Command.run(launcher);

        assertThat(status.exitCode()).isEqualTo(1);
        assertThat(status.stdout())
                .contains("Engine: none.", "DOCKER_HOST")
                .containsPattern("code-sandbox.pids=77 +flag")
                .containsPattern("code-sandbox.pool-size=0 +variable");
    }
}
