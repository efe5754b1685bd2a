package io.codesandbox.faults;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server attaches over a unix socket by itself, and over TCP or a named pipe through docker-java. */
class AttachIT {
    @ParameterizedTest
    @ValueSource(strings = {"unix", "tcp"})
    void aRefusalLeavesNothingAndAStreamCarriesMegabytes(String scheme) throws IOException {
        ProcessBuilder launcher = TestEngine.DOCKER.launcher();
        launcher.environment().remove("DOCKER_CONTEXT");
        try (DaemonProxy daemon = new DaemonProxy()) {
            launcher.environment()
                    .put("DOCKER_HOST", scheme.equals("tcp") ? daemon.moveToLoopback() : daemon.address());
            try (Server server = new Server(TestEngine.DOCKER, launcher)) {
                daemon.refuseOnly(DaemonProxy.Step.ATTACH);
                assertThat(code(server.call("create_sandbox"))).isEqualTo("CONTAINER_START_FAILED");
                Stage.patiently().until(daemon::states, List::isEmpty);

                daemon.refuseOnly();
                try (Box box = server.open()) {
                    box.write("data", "x".repeat(2_000_000));
                    assertThat(stdout(box.js("console.log(require('fs').statSync('data').size)")))
                            .isEqualTo("2000000\n");
                }
            }
        }
    }
}
