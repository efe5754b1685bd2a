package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/** Where no Podman service runs, this also covers the one that the server starts for itself. */
class PodmanIT extends LocalEngineContract {
    @Override
    TestEngine engine() {
        return TestEngine.PODMAN;
    }

    /** Here, since it takes an image away for a moment and no other class uses this engine. */
    @Test
    void anImageWithOtherLabelsIsRefusedWithTheCommandThatBuildsIt() {
        try (Server owner = new Server(engine())) {
            String tag = BuiltInImage.PYTHON.reference();
            String original =
                    engine().cli("image", "inspect", "--format={{.Id}}", tag).strip();
            engine().cli("tag", BuiltInImage.JAVASCRIPT.reference(), tag);
            try {
                JsonNode refused = owner.call("run_python_code", "code", "1");
                assertThat(Box.code(refused)).isEqualTo("CONTAINER_UNAVAILABLE");
                assertThat(refused.at("/error/message").asString()).endsWith("code-sandbox-mcp setup python");
            } finally {
                engine().cli("tag", original, tag);
            }
        }
    }

    /** Fedora's and RHEL's mounts.conf gives every container the host's subscription keys, and inspection shows nothing. */
    @Test
    void theHostsSubscriptionKeysAreNotMounted() throws IOException {
        engine().setUp();
        Path keys = Files.createDirectory(TestEngine.scratch().toAbsolutePath().resolve("keys"));
        Files.writeString(keys.resolve("key"), "canary");
        Path mounts = Files.writeString(TestEngine.scratch().resolve("mounts.conf"), keys + ":/run/secrets\n");
        Path socket = Files.createTempDirectory("podman").resolve("s"); // a socket's path must be short
        Process service = new ProcessBuilder(
                        "podman",
                        "--default-mounts-file=" + mounts,
                        "system",
                        "service",
                        "--time=120",
                        "unix://" + socket)
                .start();
        ProcessBuilder launcher = engine().launcher();
        launcher.environment().put("DOCKER_HOST", "unix://" + socket);
        String list = "console.log(require('fs').readdirSync('/run/secrets').length)";
        try (Server owner = new Server(engine(), launcher)) {
            await().until(() -> Files.exists(socket));
            assertThat(engine().cli(
                                    "--default-mounts-file=" + mounts,
                                    "run",
                                    "--rm",
                                    "--network=none",
                                    "--ulimit=nofile=4096",
                                    "--ulimit=nproc=4096",
                                    "--entrypoint=node",
                                    BuiltInImage.JAVASCRIPT.reference(),
                                    "-e",
                                    list))
                    .as("a plain container")
                    .isEqualTo("1\n");
            assertThat(Box.stdout(owner.call("run_js_code", "code", list))).isEqualTo("0\n");
        } finally {
            service.destroy();
            FileSystemUtils.deleteRecursively(socket.getParent());
        }
    }

    @Test
    void theToolboxWorks() {
        engine().provideToolbox();
        ToolboxContract.assertHolds(engine());
    }
}
