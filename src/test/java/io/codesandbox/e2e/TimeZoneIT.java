package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The host's time zone under the agent profile. EngineContract has the two small images. */
class TimeZoneIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    @Test
    void theServersZoneHoldsInTheToolboxAndInAnImageWithoutZones(@TempDir Path folder) throws IOException {
        String image = "localhost/code-sandbox-mcp-test-no-zones:1";
        ProcessBuilder launcher =
                DOCKER.launcher("--spring.profiles.active=agent", "--code-sandbox.profiles.own.image=" + image);
        // An old name, which Windows and macOS still give.
        launcher.environment().put("TZ", "US/Eastern");
        Files.writeString(folder.resolve("Dockerfile"), """
                FROM %s AS tools
                FROM scratch
                COPY --from=tools /usr/bin/bash /usr/bin/
                COPY --from=tools /usr/lib/*/libc.so.6 /usr/lib/*/libtinfo.so.6 /usr/lib/*/ld-linux-* /lib/
                COPY --from=tools /usr/lib/*/ld-linux-* /lib64/
                ENV TZ=Europe/Paris
                """.formatted(BuiltInImage.TOOLBOX.reference()));
        DOCKER.cli("build", "--quiet", "-t", image, folder.toString());
        String winterAndSummer = "printf '%(%F %H %Z)T\\n' 0 15552000";
        String expected = "1969-12-31 19 EST\n1970-06-29 20 EDT\n";

        try (Server server = new Server(DOCKER, launcher);
                Box toolbox = server.open("toolbox-offline");
                Box own = server.open("own")) {
            assertThat(stdout(own.sh(winterAndSummer))).isEqualTo(expected);
            assertThat(stdout(toolbox.sh(winterAndSummer))).isEqualTo(expected);
            assertThat(stdout(toolbox.python("import datetime; datetime.datetime.fromtimestamp(0).hour")))
                    .isEqualTo("19\n");
            assertThat(stdout(toolbox.node("new Date(0).getHours()"))).isEqualTo("19\n");
        }
    }
}
