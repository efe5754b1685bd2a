package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Utf8;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Imports and exports stay inside their folders, and leave nothing half done. */
class TransfersIT {
    @TempDir
    Path top;

    private Path source;
    private Path target;
    private Path outside;
    private Server server;
    private Box box;

    @BeforeEach
    void start() throws IOException {
        source = Files.createDirectory(top.resolve("in"));
        target = Files.createDirectory(top.resolve("out"));
        outside = Files.createDirectory(top.resolve("outside"));
        Files.writeString(outside.resolve("private"), "private");
        server = new Server(
                TestEngine.DOCKER,
                "--code-sandbox.import-dir=" + source,
                "--code-sandbox.export-dir=" + target,
                "--code-sandbox.fail-closed=false",
                "--code-sandbox.workspace-size=8MB");
        box = server.open();
    }

    @AfterEach
    void stop() {
        if (server != null) {
            assertThat(server.finish()).doesNotContain(top.toString());
        }
    }

    private JsonNode transfer(String tool, boolean overwrite, String... paths) {
        JsonNode result = box.call(tool, "paths", List.of(paths), "overwrite", overwrite);
        ObjectNode rest = (ObjectNode) result.deepCopy();
        rest.remove("location");
        assertThat(rest.toString()).doesNotContain(top.toString());
        return result;
    }

    private List<String> exported() throws IOException {
        try (Stream<Path> paths = Files.walk(target)) {
            return paths.skip(1)
                    .map(path -> target.relativize(path).toString())
                    .sorted()
                    .toList();
        }
    }

    @Test
    void foldersMakeTheRoundTripAndNothingIsOverwrittenUnasked() throws IOException {
        byte[] bytes = new byte[3 << 20];
        new Random(1).nextBytes(bytes);
        Files.write(Files.createDirectories(source.resolve("data/deep")).resolve("big.bin"), bytes);
        Files.writeString(source.resolve("data/empty"), "");
        box.write("data/empty", "own");
        assertThat(transfer("import_files", false, "data", "data/empty")
                        .get("files")
                        .toString())
                .isEqualTo(
                        "[{\"path\":\"data/deep/big.bin\",\"status\":\"written\"},{\"path\":\"data/empty\",\"status\":\"exists\"}]");
        transfer("export_files", false, ".");
        assertThat(Arrays.equals(Files.readAllBytes(target.resolve("data/deep/big.bin")), bytes))
                .isTrue();

        assertThat(transfer("import_files", true, "data/empty")
                        .at("/files/0/status")
                        .asString())
                .isEqualTo("overwritten");
        assertThat(transfer("export_files", false, "data/empty")
                        .at("/files/0/status")
                        .asString())
                .isEqualTo("exists");
        assertThat(target.resolve("data/empty")).hasContent("own");
        assertThat(transfer("export_files", true, "data/empty")
                        .at("/files/0/status")
                        .asString())
                .isEqualTo("overwritten");
        assertThat(target.resolve("data/empty")).isEmptyFile();
        assertThat(exported()).containsExactly("data", "data/deep", "data/deep/big.bin", "data/empty");
    }

    @Test
    void aRefusedImportCopiesNothing() throws IOException {
        Files.writeString(Files.createDirectory(source.resolve("folder")).resolve("fine"), "fine");
        Files.createSymbolicLink(source.resolve("folder/link"), outside.resolve("private"));
        Files.createSymbolicLink(source.resolve("door"), outside);
        Command.run("mkfifo", source.resolve("pipe").toString()).succeeded();
        Files.write(source.resolve("huge"), new byte[9 << 20]);
        Files.write(source.resolve("large"), new byte[7 << 20]);
        box.write("filler", "x".repeat(2 << 20));
        Map.of(
                        "folder",
                        "UNSAFE_FILE_TYPE",
                        "folder/link",
                        "UNSAFE_FILE_TYPE",
                        "door/private",
                        "UNSAFE_FILE_TYPE",
                        "pipe",
                        "UNSAFE_FILE_TYPE",
                        "../outside/private",
                        "PATH_TRAVERSAL",
                        "absent",
                        "FILE_NOT_FOUND",
                        "huge",
                        "WORKSPACE_LIMIT_EXCEEDED",
                        "large",
                        "WORKSPACE_LIMIT_EXCEEDED")
                .forEach((path, expected) -> assertThat(code(transfer("import_files", false, "folder/fine", path)))
                        .as(path)
                        .isEqualTo(expected));
        assertThat(box.paths()).containsExactly("filler");
    }

    @Test
    void aRefusalNamesTheEntry() throws IOException {
        Files.writeString(Files.createDirectory(source.resolve("a")).resolve("a.csv:Zone.Identifier"), "");
        Files.createSymbolicLink(Files.createDirectory(source.resolve("b")).resolve("link"), Path.of("."));
        Command.run("sh", "-c", "mkdir $0/c; : > $0/c/caf$(printf '\\351')", source.toString())
                .succeeded();
        Files.writeString(source.resolve(".env"), "");
        assertThat(transfer("import_files", false, "a").toString())
                .contains("INVALID_PATH", "'a/a.csv:Zone.Identifier' in paths[0]");
        assertThat(transfer("import_files", false, "b").toString()).contains("UNSAFE_FILE_TYPE", "'b/link'");
        assertThat(transfer("import_files", false, "c").toString())
                .contains("INVALID_PATH", "'c/caf\uFFFD'", "not UTF-8");
        assertThat(transfer("import_files", false, source + "/.env").toString())
                .contains("relative to the import folder");
        assertThat(transfer("import_files", false, ".env").toString())
                .isEqualTo(
                        "{\"ok\":true,\"files\":[],\"skipped\":[{\"path\":\".env\",\"reason\":\"usually holds secrets\"}]}");
        Command.run("rm", "-r", source.resolve("c").toString()).succeeded();
    }

    @Test
    void aRefusedExportWritesNothing() throws IOException {
        Files.createSymbolicLink(target.resolve("door"), outside);
        Files.createSymbolicLink(target.resolve("private"), outside.resolve("private"));
        box.write(
                "fine", "", "door/new", "", "private", "replaced", ".bashrc", "", "GIT~1/config", "", "new\nline", "");
        stdout(
                box.js(
                        "fs.mkdirSync('links'); fs.symlinkSync('/etc/passwd', 'links/l'); fs.writeFileSync('sparse', ''); fs.truncateSync('sparse', 2 ** 40)"));
        Map.of(
                        "door",
                        "UNSAFE_FILE_TYPE",
                        "private",
                        "UNSAFE_FILE_TYPE",
                        "links",
                        "UNSAFE_FILE_TYPE",
                        "links/l",
                        "UNSAFE_FILE_TYPE",
                        ".bashrc",
                        "INVALID_PATH",
                        "GIT~1",
                        "INVALID_PATH",
                        "new\nline",
                        "INVALID_PATH",
                        "absent",
                        "FILE_NOT_FOUND",
                        "sparse",
                        "WORKSPACE_LIMIT_EXCEEDED")
                .forEach((path, expected) -> assertThat(code(transfer("export_files", true, "fine", path)))
                        .as(path)
                        .isEqualTo(expected));
        assertThat(exported()).containsExactly("door", "private");
        assertThat(outside.toFile().list()).containsExactly("private");
        assertThat(outside.resolve("private")).hasContent("private");
    }

    @Test
    void dotFilesAndExecutableBitsStayBehind() throws IOException {
        Files.setPosixFilePermissions(
                Files.writeString(Files.createDirectory(target.resolve("app")).resolve("run"), "old"),
                PosixFilePermissions.fromString("rwx------"));
        box.write("app/run", "new", "app/.envrc", "", "app/.git/config", "");
        stdout(box.js("fs.chmodSync('app/run', 0o4755)"));
        assertThat(transfer("export_files", true, "app").get("hint").asString()).contains("left out");
        assertThat(exported()).containsExactly("app", "app/run", "app/run.previous");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(target.resolve("app/run"))))
                .isEqualTo("rw-------");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "xx_XX.UTF-8"})
    void namesBeyondAsciiWorkWithoutAUsableLocale(String language) {
        ProcessBuilder launcher = TestEngine.DOCKER.launcher(
                "--code-sandbox.import-dir=" + target, "--code-sandbox.export-dir=" + target);
        launcher.environment().keySet().removeIf(name -> name.matches("LANG|LC_.*"));
        launcher.environment().put("LANG", language);
        try (Server bare = new Server(TestEngine.DOCKER, launcher);
                Box own = bare.open()) {
            own.write("données.csv", "1");
            own.call("export_files", "paths", List.of("."));
            own.call("delete_files", "paths", List.of("données.csv"));
            own.call("import_files", "paths", List.of("."));
            assertThat(own.paths()).containsExactly("données.csv");
        }
    }

    @Test
    void thousandsOfFilesAreCopiedAndSummarised() throws IOException {
        stdout(box.js("fs.mkdirSync('many'); for (let i = 0; i < 1500; i++) fs.writeFileSync('many/' + i, String(i))"));
        JsonNode result = transfer("export_files", false, "many");
        assertThat(result.get("files")).hasSize(100);
        assertThat(result.get("hint").asString()).contains("1500 files");
        Files.move(target.resolve("many"), source.resolve("again"));
        stdout(box.js("fs.rmSync('many', {recursive: true})"));
        transfer("import_files", false, "again");
        assertThat(
                        stdout(
                                box.js(
                                        "console.log(fs.readdirSync('again').filter(name => fs.readFileSync('again/' + name, 'utf8') === name).length)")))
                .isEqualTo("1500\n");
    }

    @Test
    void theToolsAreListedOnlyWithTheirFoldersAndTheWholeListIsSmall() {
        JsonNode all = server.await(server.send("tools/list", Map.of()));
        all.get("tools").forEach(tool -> ((ObjectNode) tool).remove("outputSchema"));
        assertThat(all.findValuesAsString("name")).contains("import_files", "export_files");
        assertThat(Utf8.size(all.toString())).isLessThan(24_000);
        try (Server plain = new Server(TestEngine.DOCKER, "--code-sandbox.import-dir=" + source)) {
            assertThat(plain.await(plain.send("tools/list", Map.of())).findValuesAsString("name"))
                    .contains("import_files")
                    .doesNotContain("export_files");
        }
    }
}
