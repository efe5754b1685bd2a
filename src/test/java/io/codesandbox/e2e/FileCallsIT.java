package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The file tools as models call them, and what a run says about its files. */
class FileCallsIT {
    private static Server server;
    private Box box;

    @BeforeAll
    static void startServer() {
        server = new Server(
                TestEngine.DOCKER,
                "--code-sandbox.lenient=true",
                "--code-sandbox.fail-closed=false",
                "--code-sandbox.pool-size=0");
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void openSession() {
        box = server.open();
    }

    @AfterEach
    void closeSession() {
        box.close();
    }

    private JsonNode read(String path, Object... more) {
        return box.call(
                "read_file",
                Stream.concat(Stream.of("path", path), Arrays.stream(more)).toArray());
    }

    private JsonNode cell(String code) {
        return box.call("run_js_code", "code", "var fs = require('fs');" + code + ";0");
    }

    @Test
    void pathsAreTakenAsModelsWriteThemAndAWriteReplaces() {
        for (String path : List.of("./a.js", "/workspace/a.js", "a.js/")) {
            box.call("write_files", "files", List.of(Map.of("path", path, "content", "console.log('" + path + "')")));
            assertThat(stdout(box.call("run_javascript", "entrypoint", path))).isEqualTo(path + "\n");
        }
        box.write("log 09:30.txt", "x", "aux.js", "x".repeat(40_000));
        for (String root : List.of(".", "", "/workspace", "./")) {
            assertThat(box.paths("path", root)).containsExactly("a.js", "aux.js", "log 09:30.txt");
        }
        assertThat(read("aux.js").get("next_offset").asInt()).isEqualTo(32_768);
        assertThat(code(read("/workspace/../etc/passwd"))).isEqualTo("PATH_TRAVERSAL");
        for (String outside : List.of("/etc/passwd", "/workspace2/a.js", "C:\\a.js", "/workspace")) {
            assertThat(code(read(outside))).as(outside).isEqualTo("INVALID_PATH");
        }
    }

    @Test
    void bulkyFoldersAreOneEntryUnlessThePathIsInside() {
        box.write("node_modules/a/node_modules/b", "", "src/.git/HEAD", "", ".venv/x", "");
        assertThat(box.paths()).containsExactly(".venv", "node_modules", "src", "src/.git");
        assertThat(box.paths("path", "node_modules"))
                .containsExactly("node_modules/a", "node_modules/a/node_modules", "node_modules/a/node_modules/b");
    }

    @Test
    void linesAreReadFromAnywhereInALargeFile() {
        cell("fs.writeFileSync('big', Array.from({length: 100000}, (_, i) => 'é' + (i + 1)).join('\\r\\n'))");
        JsonNode middle = read("big", "start_line", 77_777, "line_count", 2);
        assertThat(middle.get("content").asString()).isEqualTo("é77777\r\né77778\r\n");
        assertThat(read("big", "offset", middle.get("next_offset"), "line_count", 1)
                        .get("content")
                        .asString())
                .isEqualTo("é77779\r\n");
        JsonNode last = read("big", "start_line", 100_000, "line_count", 5);
        assertThat(last.get("content").asString()).isEqualTo("é100000");
        assertThat(last.get("truncated").asBoolean()).isFalse();
        assertThat(read("big", "start_line", 100_001).toString()).contains("INVALID_REQUEST", "has 100000 lines");
        assertThat(read("big", "start_line", 2, "offset", 1).toString()).contains("one of them");
        assertThat(read("big", "line_count", 2, "format", "base64").toString()).contains("only to format 'text'");
        box.write("empty", "", "one", "a\n");
        assertThat(read("empty", "start_line", 1).get("content").asString()).isEmpty();
        assertThat(read("one", "start_line", 2).toString()).contains("has 1 line.");
        assertThat(code(read("absent", "start_line", 2))).isEqualTo("FILE_NOT_FOUND");
    }

    @Test
    void anAmbiguousEditGivesTheCountAndTheLines() {
        box.write("a", "x = 1\ny\nx = 1; x = 1\n");
        assertThat(box.call("edit_file", "path", "a", "old_text", "x = 1", "new_text", "")
                        .toString())
                .contains("3 times, at lines 1, 3.");
    }

    @Test
    void aRunNamesTheFilesThatItChangedAndNoOthers() {
        for (int round = 0; round < 20; round++) {
            box.write("given", "1", "edited", "1");
            assertThat(cell("fs.writeFileSync('edited', '2')")
                            .get("files_changed")
                            .toString())
                    .isEqualTo("[\"edited\"]");
            assertThat(cell("fs.readFileSync('edited')").has("files_changed")).isFalse();
        }
        assertThat(
                        cell("for (const d of ['node_modules', 'a/.git', '__pycache__', 'out']) { fs.mkdirSync(d, {recursive: true}); fs.writeFileSync(d + '/f', '') }")
                                .get("files_changed")
                                .toString())
                .isEqualTo("[\"out/f\"]");
        assertThat(cell("for (let i = 0; i < 50; i++) fs.writeFileSync('f' + i, '')")
                        .get("files_changed"))
                .hasSize(20);
    }

    @Test
    void aOneShotRunSaysThatItsFilesAreGone() {
        assertThat(server.call("run_js_code", "code", "require('fs').writeFileSync('out.csv', '1')")
                        .get("hint")
                        .asString())
                .contains("(out.csv) are gone", "session_id");
        assertThat(server.call("run_js_code", "code", "console.log(1)").has("hint"))
                .isFalse();
    }
}
