package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import io.codesandbox.testing.TestImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The recipes of docs/custom-images.md. */
class RecipesIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    @Test
    void aPythonImageWithAnExtraPackageServesOneShotRuns() {
        ProcessBuilder launcher = DOCKER.launcher();
        String image = TestImage.PYTHON_RECIPE.build();
        launcher.environment().putAll(Map.of("CONTAINER_IMAGE", image, "CONTAINER_LANGUAGE", "python"));
        try (Server server = new Server(DOCKER, launcher)) {
            assertThat(
                            stdout(
                                    server.call(
                                            "run_python_code",
                                            "code",
                                            "import os, socket, yaml; print(yaml.safe_load('a: [1]'), os.getuid(), socket.gethostbyname('localhost'))")))
                    .isEqualTo("{'a': [1]} 65532 127.0.0.1\n");
        }
    }

    @Test
    void aJavaScriptImageWithAnExtraPackageServesAProfileFromTheSettingsFile() throws IOException {
        ProcessBuilder launcher = DOCKER.launcher();
        String image = TestImage.NODE_RECIPE.build();
        Path folder = Files.createDirectory(Path.of(launcher.environment().get("XDG_CONFIG_HOME"), "code-sandbox-mcp"));
        Files.writeString(folder.resolve("application.yaml"), """
                code-sandbox.profiles.lodash:
                  image: %s
                  language: javascript
                  description: Node with lodash
                """.formatted(image));
        try (Server server = new Server(DOCKER, launcher);
                Box box = server.open("lodash")) {
            assertThat(server.await(server.send("tools/list", Map.of())).toString())
                    .contains("Node with lodash");
            assertThat(
                            stdout(
                                    box.js(
                                            "import('lodash').then(m => console.log(m.default.sum([1, 2]), require('lodash').max([1, 2])))")))
                    .isEqualTo("3 2\n");
            assertThat(stdout(box.call("run_js_code", "code", "import _ from 'lodash'; _.sum([2, 2])")))
                    .isEqualTo("4\n");
            Isolation.assertSeenByTheProgram(box);
        }
    }
}
