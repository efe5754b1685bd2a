package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Files and runs in a real container, with fail-closed off so that a session survives what a program leaves. */
class SupervisorIT {
    private static Server server;
    private Box box;

    @BeforeAll
    static void startServer() {
        server = new Server(TestEngine.DOCKER, "--code-sandbox.fail-closed=false", "--code-sandbox.workspace-size=8MB");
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

    @Test
    void refusesToRunUnlessItIsPidOne() {
        assertThat(stdout(box.js("""
                const run = require('child_process').spawnSync('/.sandbox/supervisor', ['5'], {encoding: 'utf8'});
                console.log(run.status, run.stderr)"""))).startsWith("2 supervisor: refusing to run");
    }

    @Test
    void theCommandIsExactAndNoShellSeesTheArguments() {
        JsonNode run = box.js(
                "console.log(JSON.stringify(fs.readFileSync('/proc/self/cmdline', 'utf8').split('\\0')))",
                "arguments",
                List.of("$(id); *", "", "--eval=日本"));
        assertThat(stdout(run)).isEqualTo("[\"node\",\"/workspace/main.cjs\",\"$(id); *\",\"\",\"--eval=日本\",\"\"]\n");
    }

    @Test
    void aFileOfTheLargestSizeComesBackWhole() {
        String content = "añ日😀\r\n".repeat(174_762) + "12345678";
        box.write("deep/er/big.txt", content, "empty", "");
        JsonNode read = box.call("read_file", "path", "deep\\er\\big.txt", "max_bytes", 2 << 20);
        assertThat(read.get("size").asInt()).isEqualTo(2 << 20);
        assertThat(read.get("content").asString().equals(content)).isTrue();
        assertThat(box.call("read_file", "path", "deep/er/big.txt", "max_bytes", 9)
                        .get("content")
                        .asString())
                .isEqualTo("añ日");
        assertThat(box.call("read_file", "path", "empty").get("content").asString())
                .isEmpty();
    }

    @Test
    void listingsAreSortedAndKeepToTheirDepth() {
        box.write("a/b/c.txt", "", "a.txt", "", "B", "");
        assertThat(box.paths()).containsExactly("B", "a", "a.txt", "a/b", "a/b/c.txt");
        assertThat(box.paths("max_depth", 1)).containsExactly("B", "a", "a.txt", "a/b");
        assertThat(box.paths("path", "a", "recursive", false)).containsExactly("a/b");
        assertThat(code(box.call("list_files", "path", "absent"))).isEqualTo("FILE_NOT_FOUND");
    }

    @Test
    void aBatchThatDoesNotFitChangesNothing() {
        String large = "x".repeat(2 << 20);
        box.write("kept", "old", "1", large, "2", large);
        assertThat(code(box.write("kept", "new", "new/3", large, "new/4", large)))
                .isEqualTo("WORKSPACE_LIMIT_EXCEEDED");
        assertThat(box.paths()).containsExactly("1", "2", "kept");
        assertThat(box.call("read_file", "path", "kept").get("content").asString())
                .isEqualTo("old");
        assertThat(box.write("3", large).get("ok").asBoolean()).isTrue();
    }

    @Test
    void aRefusedDeletionDeletesNothing() {
        box.write("a", "", "folder/b", "");
        assertThat(code(box.call("delete_files", "paths", List.of("a", "folder"))))
                .isEqualTo("INVALID_PATH");
        assertThat(box.paths()).containsExactly("a", "folder", "folder/b");
    }

    @Test
    void linksAndSpecialFilesAreListedAndDeletedButNeverFollowed() {
        stdout(box.js("""
                fs.symlinkSync('/etc/passwd', 'link'); fs.symlinkSync('/tmp', 'door');
                fs.writeFileSync('one', ''); fs.linkSync('one', 'two');
                require('net').createServer().listen('socket', () => process.reallyExit(0));"""));
        assertThat(box.call("list_files")
                        .get("files")
                        .valueStream()
                        .filter(file -> file.get("type").asString().equals("other")))
                .extracting(file -> file.get("path").asString())
                .containsExactly("door", "link", "one", "socket", "two");
        for (String path : List.of("link", "door/x", "two", "socket")) {
            assertThat(code(box.call("read_file", "path", path))).as(path).isEqualTo("UNSAFE_FILE_TYPE");
            assertThat(code(box.write(path, "x"))).as(path).isEqualTo("UNSAFE_FILE_TYPE");
        }
        box.call("delete_files", "paths", List.of("door", "link", "one", "socket", "two"));
        assertThat(box.paths()).containsExactly("main.cjs");
    }

    @Test
    void lockedFilesAndFoldersAreServedAndStayLocked() {
        stdout(box.js("""
                fs.mkdirSync('a/b', {recursive: true}); fs.writeFileSync('a/b/f', 'secret'); fs.writeFileSync('a/b/g', '');
                for (const path of ['a/b/f', 'a/b', 'a', '.']) fs.chmodSync(path, 0);"""));
        assertThat(box.call("read_file", "path", "a/b/f").get("content").asString())
                .isEqualTo("secret");
        assertThat(box.write("a/b/f", "new").at("/files/0/status").asString()).isEqualTo("overwritten");
        box.call("delete_files", "paths", List.of("a/b/g"));
        assertThat(box.paths()).containsExactly("a", "a/b", "a/b/f", "main.cjs");
        assertThat(stdout(box.js("console.log(fs.statSync('a').mode & 0o777)"))).isEqualTo("0\n");
    }

    @Test
    void manyFilesOddNamesAndDeepTreesKeepTheSession() {
        stdout(box.js("""
                for (let i = 0; i < 12000; i++) fs.writeFileSync('f' + i, '');
                fs.writeFileSync(Buffer.from([65, 255, 10]), '');
                for (let i = 0; i < 6000; i++) { fs.mkdirSync('z'); process.chdir('z') }"""));
        JsonNode listed = box.call("list_files");
        assertThat(listed.get("files")).hasSize(1000);
        assertThat(listed.get("truncated").asBoolean()).isTrue();
        assertThat(listed.at("/files/0/path").asString()).isEqualTo("A\uFFFD\n");
        assertThat(code(box.write("one-more", ""))).isEqualTo("WORKSPACE_LIMIT_EXCEEDED");
    }

    @Test
    void makingEmptyFilesWithoutEndKeepsTheSession() {
        JsonNode run = box.js("for (let i = 0; ; i++) fs.writeFileSync('f' + i, '')");
        assertThat(run.get("stderr").asString()).contains("ENOSPC");
        assertThat(box.isAlive()).isTrue();
    }

    @Test
    void binaryContentIsRefusedInFilesAndReplacedInOutput() {
        JsonNode run = box.js("""
                fs.writeFileSync('zero', 'a\\0b'); fs.writeFileSync('cut', Buffer.from('日').subarray(0, 2));
                process.stdout.write(Buffer.from([97, 255, 98]))""");
        assertThat(stdout(run)).isEqualTo("a\uFFFDb");
        assertThat(code(box.call("read_file", "path", "zero"))).isEqualTo("BINARY_FILE");
        assertThat(code(box.call("read_file", "path", "cut"))).isEqualTo("BINARY_FILE");
    }

    @Test
    void aProgramIsKilledOnlyPastTheOutputCap() {
        JsonNode exact = box.js("process.stderr.write('x'.repeat(1 << 20))");
        assertThat(exact.has("termination_reason")).isFalse();
        assertThat(exact.get("stderr_bytes").asInt()).isEqualTo(1 << 20);
        JsonNode flood = box.js("process.stderr.write('x'.repeat((1 << 20) + 1)); setInterval(() => {}, 100)");
        assertThat(flood.get("termination_reason").asString()).isEqualTo("OUTPUT_LIMIT_EXCEEDED");
        assertThat(flood.get("stderr_truncated").asBoolean()).isTrue();
        assertThat(flood.get("exit_code").asInt()).isEqualTo(137);
    }

    @Test
    void aCancelledRunIsKilledWithoutAReplyAndItsFilesAreKept() {
        int run = box.startJs(
                "fs.writeFileSync('started', ''); process.title = 'has-started'; setInterval(() => {}, 100)",
                "timeout_seconds",
                120);
        await().until(() -> TestEngine.DOCKER.cli("top", box.container()).contains("has-started"));
        server.notify("notifications/cancelled", Map.of("requestId", run));
        assertThat(box.paths()).contains("started");
        assertThat(TestEngine.DOCKER.cli("top", box.container())).doesNotContain("has-started");
        assertThat(server.answered(run)).isFalse();
    }

    @Test
    void aLinkAtTheBottomOfALockedDeepTreeEndsAFailClosedSession() {
        try (Server strict = new Server(TestEngine.DOCKER);
                Box doomed = strict.open()) {
            JsonNode run = doomed.js("""
                    for (let i = 0; i < 6000; i++) { fs.mkdirSync('z'); process.chdir('z') }
                    fs.symlinkSync('/', 'link'); fs.chmodSync('/workspace/z', 0); console.log('hidden')""");
            assertThat(code(run)).isEqualTo("UNSAFE_FILE_TYPE");
            assertThat(stdout(run)).isEqualTo("hidden\n");
            assertThat(run.get("session_destroyed").asBoolean()).isTrue();
        }
    }
}
