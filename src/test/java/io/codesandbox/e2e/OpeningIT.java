package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The installed server's kept replies. */
class OpeningIT {
    private static final Map<String, Object> META = Map.of(
            "_meta",
            Map.of(
                    "io.modelcontextprotocol/protocolVersion",
                    "2026-07-28",
                    "io.modelcontextprotocol/clientCapabilities",
                    Map.of()));

    @TempDir
    Path folder;

    private ProcessBuilder launcher() {
        ProcessBuilder launcher = TestEngine.DOCKER.launcher("--code-sandbox.import-dir=" + folder.resolve("in"));
        launcher.environment().put("XDG_CONFIG_HOME", folder.toString());
        return launcher;
    }

    /** The results of both protocols' opening requests. A call that is sent with them must not be lost. */
    private List<JsonNode> opening() {
        try (Server server = new Server(TestEngine.DOCKER, launcher())) {
            List<Integer> requests = List.of(
                    1,
                    server.send("tools/list", Map.of()),
                    server.send("server/discover", META),
                    server.send("tools/list", META));
            assertThat(Box.stdout(server.call("run_js_code", "code", "console.log(6 * 7)")))
                    .isEqualTo("42\n");
            assertThat(server.otherLines()).isEmpty();
            return requests.stream().map(server::await).toList();
        }
    }

    private Path keptFile() throws IOException {
        try (Stream<Path> files = Files.walk(TestEngine.JAR.toAbsolutePath().resolveSibling("it-prefix"))) {
            return files.filter(file -> file.getParent().endsWith("replies"))
                    .filter(file -> contentOf(file.toFile()).contains(folder.toString()))
                    .findFirst()
                    .orElseThrow();
        }
    }

    @Test
    void keptRepliesAreTheServersOwnAndOnlyForTheSameSoundSettings() throws IOException {
        Files.createDirectory(folder.resolve("in"));
        List<JsonNode> computed = opening();
        assertThat(opening()).isEqualTo(computed);

        Path kept = keptFile();
        Files.writeString(
                kept, Files.readString(kept).replace("disposable", "MARKED").replace("Create sandbox", "MARKED"));
        assertThat(opening()).allSatisfy(result -> assertThat(result.toString()).contains("MARKED"));

        Path settings =
                Files.createDirectory(folder.resolve("code-sandbox-mcp")).resolve("application.yaml");
        Files.writeString(settings, "code-sandbox.max-sessions: 7");
        assertThat(opening().toString()).contains("At most 7").doesNotContain("MARKED");

        Files.delete(settings);
        Files.delete(folder.resolve("in"));
        Path hello = Files.writeString(folder.resolve("hello"), """
            {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},\
            "clientInfo":{"name":"t","version":"1"}}}
            """);
        Command refused = Command.run(launcher().redirectInput(hello.toFile()));
        assertThat(refused.exitCode()).isEqualTo(2);
        assertThat(refused.stderr()).contains("import-dir");
        assertThat(refused.stdout()).isEmpty();
    }
}
