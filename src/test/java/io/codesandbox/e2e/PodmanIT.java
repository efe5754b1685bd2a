package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.Language;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import org.junit.jupiter.api.Test;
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
            String tag = Language.PYTHON.builtInImage();
            String original =
                    engine().cli("image", "inspect", "--format={{.Id}}", tag).strip();
            engine().cli("tag", Language.JAVASCRIPT.builtInImage(), tag);
            try {
                JsonNode refused = owner.call("run_python_code", "code", "1");
                assertThat(Box.code(refused)).isEqualTo("CONTAINER_UNAVAILABLE");
                assertThat(refused.at("/error/message").asString()).endsWith("code-sandbox-mcp setup python");
            } finally {
                engine().cli("tag", original, tag);
            }
        }
    }
}
