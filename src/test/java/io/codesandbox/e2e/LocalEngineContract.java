package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.CustomImage;
import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The contract, and what holds besides on an engine that has the images itself. */
abstract class LocalEngineContract extends EngineContract {
    @Override
    abstract TestEngine engine();

    @Override
    void assertHardened(Box box) {
        Isolation.assertSeenByTheEngine(engine().inspect(box.container()));
        Isolation.assertSeenByTheProgram(box);
    }

    @Override
    String leaveExpiredContainer() {
        return engine().cli(
                        "create",
                        "--network=none",
                        "--label=io.code-sandbox-mcp.managed=true",
                        "--label=io.code-sandbox-mcp.expires-at=1000",
                        BuiltInImage.JAVASCRIPT.reference())
                .strip();
    }

    @Test
    void aCustomImageGetsTheFullHardeningWhateverItDeclares() throws IOException {
        Path dockerfile = Files.writeString(
                TestEngine.scratch().resolve("Dockerfile"), """
                FROM %s
                USER root
                COPY Dockerfile /data/kept.txt
                COPY Dockerfile /workspace/hidden.txt
                ENV OWN=setting
                VOLUME /data
                EXPOSE 80
                HEALTHCHECK --interval=1s CMD ["node", "-e", "1"]
                ENTRYPOINT ["node", "-e", "console.log('own entrypoint')"]
                """.formatted(BuiltInImage.JAVASCRIPT.reference()));
        String image = "localhost/code-sandbox-mcp-test-declares:1";
        // Podman's default image format has no health checks.
        engine().cli(
                        "build",
                        engine() == TestEngine.PODMAN ? "--format=docker" : "--quiet",
                        "-t",
                        image,
                        dockerfile.getParent().toString());
        try (Server owner = new Server(
                        engine(),
                        "--code-sandbox.profiles.own.image=" + image,
                        "--code-sandbox.profiles.own.language=javascript");
                Box box = owner.open("own")) {
            assertThat(box.paths()).isEmpty();
            assertHardened(box);
            assertThat(stdout(box.js("console.log(process.env.OWN, fs.readdirSync('/data').join())")))
                    .isEqualTo("setting kept.txt\n");
        }
    }

    @Test
    void aMissingImageOrRuntimeIsRefused() {
        try (Server owner = new Server(engine(), "--code-sandbox.runtime=absent")) {
            JsonNode refused = owner.call("create_sandbox");
            assertThat(code(refused)).isEqualTo("CONTAINER_UNAVAILABLE");
            assertThat(refused.at("/error/message").asString()).contains("CODE_SANDBOX_RUNTIME");
        }
        withEngine((containers, image, profile) -> {
            SandboxProfile absent = new SandboxProfile(
                    "absent", new CustomImage("localhost/absent:1", List.of(Language.PYTHON)), "", profile.resources());
            assertThatThrownBy(() -> containers.resolve(absent)).hasMessageContaining("never pulls");
        });
    }
}
