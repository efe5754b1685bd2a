package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Pictures, binary files, paging, editing, stdin, TypeScript, long output and progress. */
class AgentWorkIT {
    private static Server server;

    @BeforeAll
    static void startServer() {
        server = new Server(TestEngine.DOCKER);
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    private static JsonNode plot(String code, Object... more) {
        Object[] arguments = Stream.concat(
                        Stream.of("code", "import matplotlib.pyplot as plt\n" + code), Arrays.stream(more))
                .toArray();
        return server.await(server.start("run_python_code", arguments));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            plt.plot([1]); plt.show(); plt.show(); plt.figure(); plt.plot([2])       | 2
            import matplotlib; matplotlib.use('pdf'); plt.plot([1]); plt.show()      | 1
            figure, axes = plt.subplots(); figure.show()                             | 1
            plt.plot([1]); plt.savefig('a.png'); plt.close()                         | 0
            plt.plot([1]); plt.show(); plt.savefig('blank.png')                      | 1
            plt.plot([1]); 1 / 0                                                     | 1
            import pandas; pandas.Series([1, 2]).plot()                              | 1
            """)
    void eachFigureThatIsShownOrLeftOpenComesBackOnce(String code, int count) {
        try (Box box = server.open("python-offline")) {
            for (JsonNode result : List.of(plot(code), plot(code, "session_id", box.id()))) {
                assertThat(Server.images(result))
                        .as("%s", result.at("/content/0"))
                        .hasSize(count);
                assertThat(result.has("structuredContent")).isEqualTo(count == 0);
            }
            assertThat(Server.images(plot("", "session_id", box.id()))).isEmpty();
        }
    }

    @Test
    void figuresAreBoundedInNumberAndSize() {
        JsonNode result = plot("""
                import numpy
                plt.figure(figsize=(40, 40)).figimage(numpy.zeros((1, 1))); plt.imshow(numpy.random.rand(1000, 1000, 3))
                for n in range(9): plt.figure(); plt.plot([n])""");
        assertThat(Server.images(result))
                .hasSize(8)
                .allSatisfy(image -> assertThat(image.length).isLessThanOrEqualTo(1 << 20));
        assertThat(result.at("/content/0/text").asString()).contains("\"images_omitted\":2", "Figures were left out");
    }

    @Test
    void imageFilesAreShownByTheirContent() {
        try (Box box = server.open("python-offline")) {
            stdout(box.call("run_python_code", "code", """
                    from PIL import Image
                    for kind in ('png', 'jpeg', 'gif', 'webp', 'bmp'): Image.new('RGB', (4, 4)).save(kind, kind)"""));
            for (String kind : List.of("png", "jpeg", "gif", "webp")) {
                JsonNode result = server.await(box.start("read_file", "path", kind, "format", "image"));
                assertThat(result.at("/content/1/mimeType").asString()).isEqualTo("image/" + kind);
                assertThat(result.at("/content/1/data"))
                        .isEqualTo(box.call("read_file", "path", kind, "format", "base64")
                                .get("content"));
                assertThat(result.has("structuredContent")).isFalse();
            }
            assertThat(code(box.call("read_file", "path", "bmp", "format", "image")))
                    .isEqualTo("INVALID_REQUEST");
        }
    }

    @Test
    void binaryFilesGoInAndComeBackInPages() {
        byte[] bytes = new byte[100_000];
        new Random(1).nextBytes(bytes);
        try (Box box = server.open()) {
            Function<String, JsonNode> write = content -> box.call(
                    "write_files", "files", List.of(Map.of("path", "b", "content", content, "format", "base64")));
            assertThat(code(write.apply("data:image/png;base64,AAAA"))).isEqualTo("INVALID_REQUEST");
            assertThat(write.apply(Base64.getMimeEncoder().encodeToString(bytes))
                            .get("ok")
                            .asBoolean())
                    .isTrue();
            ByteArrayOutputStream read = new ByteArrayOutputStream();
            pages(box, "base64", 65_536)
                    .forEach(page -> read.writeBytes(Base64.getDecoder().decode(page)));
            assertThat(read.toByteArray()).isEqualTo(bytes);
        }
    }

    @Test
    void textPagesJoinUpEvenWhenAReplyHasToBeCut() {
        try (Box box = server.open()) {
            box.write("b", "añ日😀\r\n".repeat(3));
            assertThat(String.join("", pages(box, "text", 4))).isEqualTo("añ日😀\r\n".repeat(3));
            assertThat(code(box.call("read_file", "path", "b", "offset", 2))).isEqualTo("INVALID_REQUEST");
            assertThat(code(box.call("read_file", "path", "b", "offset", 37))).isEqualTo("INVALID_REQUEST");
            assertThat(box.call("read_file", "path", "b", "offset", 36)
                            .get("content")
                            .asString())
                    .isEmpty();
            stdout(box.js("fs.writeFileSync('b', '\\x01é'.repeat(600000))"));
            List<String> pages = pages(box, "text", 2 << 20);
            assertThat(pages.size()).isEqualTo(2);
            assertThat(String.join("", pages).equals("\u0001é".repeat(600_000))).isTrue();
        }
    }

    private static List<String> pages(Box box, String format, int size) {
        List<String> pages = new ArrayList<>();
        for (long offset = 0; offset >= 0 && pages.size() < 100; ) {
            JsonNode page = box.call("read_file", "path", "b", "format", format, "max_bytes", size, "offset", offset);
            pages.add(page.get("content").asString());
            offset = page.path("next_offset").asLong(-1);
        }
        return pages;
    }

    @Test
    void anEditIsLiteralAndUnambiguous() {
        try (Box box = server.open()) {
            box.write("t", "aaa a.c\r\nabc");
            for (String old : List.of("aa", "absent", "", "c\nabc")) {
                assertThat(code(box.call("edit_file", "path", "t", "old_text", old, "new_text", "x")))
                        .as(old)
                        .isEqualTo("INVALID_REQUEST");
            }
            assertThat(code(box.call(
                            "edit_file",
                            "path",
                            "t",
                            "old_text",
                            "a",
                            "new_text",
                            "x".repeat(1 << 20),
                            "replace_all",
                            true)))
                    .isEqualTo("FILE_TOO_LARGE");
            assertThat(box.call("edit_file", "path", "t", "old_text", "a.c", "new_text", "$0\\")
                            .get("replacements")
                            .asInt())
                    .isEqualTo(1);
            assertThat(box.call("edit_file", "path", "t", "old_text", "a", "new_text", "", "replace_all", true)
                            .get("replacements")
                            .asInt())
                    .isEqualTo(4);
            assertThat(box.call("read_file", "path", "t").get("content").asString())
                    .isEqualTo(" $0\\\r\nbc");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.ts", "a.mts", "a.cts"})
    void typeScriptReadsItsStdin(String file) {
        try (Box box = server.open()) {
            box.write(
                    file,
                    "let n: number = 0; process.stdin.on('data', part => n += part.length).on('end', () => console.log(n))");
            assertThat(stdout(box.call("run_javascript", "entrypoint", file, "stdin", "é".repeat(1 << 20))))
                    .isEqualTo((2 << 20) + "\n");
            assertThat(stdout(box.call("run_javascript", "entrypoint", file))).isEqualTo("0\n");
        }
    }

    @Test
    void longOutputKeepsItsHeadAndTail() {
        JsonNode run = server.call("run_python_code", "code", "print('日' * 100 + 'end')", "max_output_bytes", 16);
        assertThat(stdout(run)).isEqualTo("日日\n[... 288 bytes omitted ...]\n日日end\n");
        assertThat(run.get("stdout_truncated").asBoolean()).isTrue();
        assertThat(run.get("stdout_bytes").asInt()).isEqualTo(304);
        assertThat(stdout(server.call("run_python_code", "code", "print('x' * 16383)")))
                .hasSize(16_384);
        assertThat(stdout(server.call("run_python_code", "code", "print('x' * 16384)")))
                .contains("[... 1 bytes omitted ...]");
    }

    @Test
    void outputArrivesAsProgressWhileTheRunGoesOn() {
        try (Box box = server.open("python-offline")) {
            int run = server.send(
                    "tools/call",
                    Map.of(
                            "name",
                            "run_python_code",
                            "_meta",
                            Map.of("progressToken", "token"),
                            "arguments",
                            Map.of(
                                    "session_id",
                                    box.id(),
                                    "code",
                                    "import time\nfor n in range(20000): print('step', n)\ntime.sleep(100)",
                                    "timeout_seconds",
                                    120)));
            await().until(() -> server.otherLines().stream().anyMatch(line -> line.contains("step 19999")));
            assertThat(server.answered(run)).isFalse();
            List<JsonNode> notes = server.otherLines().stream()
                    .map(line -> JsonMapper.shared().readTree(line).get("params"))
                    .toList();
            assertThat(notes).hasSizeLessThan(100).allSatisfy(note -> {
                assertThat(note.get("progressToken").asString()).isEqualTo("token");
                assertThat(note.get("message").asString()).hasSizeBetween(1, 2000);
            });
            assertThat(notes.stream().map(note -> note.get("progress").asLong()).toList())
                    .isSorted()
                    .doesNotHaveDuplicates();
        }
    }
}
