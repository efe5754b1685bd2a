package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.testing.EngineUnderTest;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.io.OutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The supervisor's own refusals in a Pod, on containers made as no sound cluster would make them. */
class PodModeIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    /** The kernel applies no process limit to root. */
    @ParameterizedTest
    @CsvSource({"--hostname=sound, 0", "--volume=/data, 1", "--volume=/.sandbox/sealed/log, 0", "--user=0, 2"})
    void theFirstByteSaysWhetherTheSandboxIsFit(String flag, int verdict) throws IOException {
        DOCKER.setUp();
        String container = DOCKER.cli(
                        "run",
                        "-d",
                        "--rm",
                        "--network=none",
                        "--read-only",
                        "--cap-drop=ALL",
                        "--user=1900000001:65532",
                        flag,
                        BuiltInImage.JAVASCRIPT.reference(),
                        "60",
                        "pod",
                        "48")
                .strip();
        DOCKER.cli("exec", "-d", container, "/.sandbox/relay", "hold");
        Process relay = new ProcessBuilder("docker", "exec", "-i", container, "/.sandbox/relay", "hand-over").start();

        try (OutputStream stdin = relay.getOutputStream()) {
            assertThat(relay.getInputStream().read()).isEqualTo(verdict);
            assertThat(DOCKER.cli("logs", container)).isEmpty();
        }
        EngineUnderTest.within(30)
                .until(() -> !DOCKER.cli("ps", "-aq", "--no-trunc").contains(container));
    }
}
