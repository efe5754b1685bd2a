package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The live interpreters, with fail-closed off so that a session outlives its interpreter. */
class CellsIT {
    private static Server server;

    @BeforeAll
    static void startServer() {
        server = new Server(TestEngine.DOCKER, "--code-sandbox.fail-closed=false");
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    private static JsonNode python(Box box, String code) {
        return box.call("run_python_code", "code", code);
    }

    private static JsonNode js(Box box, String code) {
        return box.call("run_js_code", "code", code);
    }

    @Test
    void pythonCellsShareStateAndShowTheirLastValue() {
        try (Box box = server.open("python-offline")) {
            assertThat(stdout(python(box, "total = 40\ndef broken():\n    return 1 / 0")))
                    .isEmpty();
            JsonNode failed = python(box, "total += 2\nbroken()");
            assertThat(failed.get("exit_code").asInt()).isEqualTo(1);
            assertThat(failed.get("stderr").asString())
                    .contains("<cell 2>\", line 2", "return 1 / 0")
                    .doesNotContain(".sandbox");
            assertThat(python(box, "total = 0\n1 +").get("stderr").asString())
                    .contains("SyntaxError")
                    .doesNotContain("ast.py");
            assertThat(python(box, "exit(3)").get("exit_code").asInt()).isEqualTo(3);
            assertThat(stdout(python(box, "print('a'); str(total)"))).isEqualTo("a\n'42'\n");
            assertThat(stdout(python(box, "total;"))).isEmpty();
            assertThat(stdout(python(box, "import asyncio\nawait asyncio.sleep(0, total)")))
                    .isEqualTo("42\n");
            box.write("late.py", "N = 7");
            assertThat(stdout(python(box, "import late; late.N"))).isEqualTo("7\n");
        }
    }

    @Test
    void javaScriptCellsCanBeRunAgain() {
        try (Box box = server.open()) {
            box.write("lib.mjs", "export default 1; export const two = 2", "data.json", "{\"n\": 3}");
            String cell = """
                    import one, {two as pair} from './lib.mjs';
                    import * as path from 'node:path'
                    import data from './data.json' with {type: 'json'};
                    const text = `import x from 'y'`; let count = 0; class Point {}
                    export function sum() { return one + pair + data.n }
                    const os = await import('node:os');
                    [sum(), path.sep, text, typeof os.cpus, typeof require('fs').statSync]""";
            for (int i = 0; i < 2; i++) {
                JsonNode run = js(box, cell);
                assertThat(stdout(run)).isEqualTo("[ 6, '/', \"import x from 'y'\", 'function', 'function' ]\n");
                assertThat(run.get("stderr").asString()).isEmpty();
            }
            assertThat(stdout(js(box, "count = sum()"))).isEmpty();
            assertThat(stdout(js(box, "Promise.resolve(BigInt(count))"))).isEqualTo("6n\n");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1;\\nnull.x                                     | at cell-2:2
            let = = 1                                       | SyntaxError: Unexpected token (1:6) in cell-2
            import {absent} from 'node:fs'                  | does not provide an export named 'absent'
            throw 5                                         | Uncaught 5
            void setTimeout(() => { throw Error('late') })  | Error: late
            void Promise.reject(Error('unhandled'))         | Error: unhandled
            await new Promise(() => {})                     | nothing can settle
            """)
    void aJavaScriptFailureKeepsTheState(String code, String complaint) {
        try (Box box = server.open()) {
            js(box, "const kept = 42");
            JsonNode failed = js(box, code.replace("\\n", "\n"));
            assertThat(failed.get("exit_code").asInt()).isEqualTo(1);
            assertThat(failed.get("stderr").asString())
                    .contains(complaint)
                    .doesNotContain(".sandbox", "node:inspector");
            assertThat(stdout(js(box, "kept"))).isEqualTo("42\n");
        }
    }

    @Test
    void aCellWaitsBrieflyForCallbacksButNotForAServer() {
        try (Box box = server.open()) {
            assertThat(stdout(js(box, "void setTimeout(() => console.log('later'), 10)")))
                    .isEqualTo("later\n");
            stdout(js(box, "const server = require('http').createServer((q, r) => r.end('up')).listen(8080)"));
            assertThat(stdout(js(box, "await (await fetch('http://127.0.0.1:8080')).text()")))
                    .isEqualTo("'up'\n");
        }
    }

    @Test
    void aCellThatAwaitsForEverSurvivesACollection() {
        try (Box box = server.open()) {
            js(box, "require('v8').setFlagsFromString('--expose-gc'); const gc = require('vm').runInNewContext('gc')");
            JsonNode stuck = js(box, "await new Promise(() => setTimeout(gc, 50))");

            assertThat(stuck.get("stderr").asString()).contains("nothing can settle");
            assertThat(stdout(js(box, "gc(); 'alive'"))).isEqualTo("'alive'\n");
        }
    }

    @Test
    void eachCellHasItsOwnStdinAndItsChildrensOutput() {
        try (Box python = server.open("python-offline");
                Box js = server.open()) {
            for (String text : List.of("first", "2nd")) {
                assertThat(stdout(python.call("run_python_code", "code", "print(input())", "stdin", text + "\nunread")))
                        .isEqualTo(text + "\n");
                assertThat(stdout(js.call(
                                "run_js_code",
                                "code",
                                "for await (const part of process.stdin) console.log(`${part}`)",
                                "stdin",
                                text)))
                        .isEqualTo(text + "\n");
            }
            assertThat(stdout(python(
                            python, "import subprocess, sys; subprocess.run([sys.executable, '-c', 'print(1)']);")))
                    .isEqualTo("1\n");
            assertThat(stdout(
                            js(js, "void require('child_process').spawnSync('node', ['-p', '1'], {stdio: 'inherit'})")))
                    .isEqualTo("1\n");
        }
    }

    @Test
    void aCellThatClosesTheStandardStreamsDoesNotSpoilTheNext() {
        try (Box box = server.open("python-offline")) {
            String cell = "import io, sys; text = open(0).read(); sys.stdout = io.TextIOWrapper(sys.stdout.buffer)";
            for (String text : List.of("first", "second")) {
                stdout(box.call("run_python_code", "code", cell, "stdin", text));
            }
            assertThat(stdout(python(box, "text"))).isEqualTo("'second'\n");
        }
    }

    @Test
    void betweenCellsTheInterpreterIsFrozenAndAllElseIsKilled() {
        try (Box box = server.open("python-offline")) {
            stdout(python(box, """
                    import subprocess, sys, threading
                    child = subprocess.Popen([sys.executable, '-c', 'while True: pass'], start_new_session=True)
                    def spin():
                        while True: pass
                    threading.Thread(target=spin, daemon=True).start()"""));
            assertThat(threadStates(box)).containsExactlyInAnyOrder("S", "T", "T");
            box.write("file.py", "import os, signal; os.kill(-1, signal.SIGCONT); print('file')");
            JsonNode file = box.call("run_python", "entrypoint", "file.py");
            assertThat(stdout(file)).isEqualTo("file\n");
            assertThat(file.has("state_lost")).isFalse();
            assertThat(threadStates(box)).containsExactlyInAnyOrder("S", "T", "T");
            assertThat(stdout(python(box, "child.wait()"))).isEqualTo("-9\n");
        }
    }

    @Test
    void anInterpreterThatWakesItselfIsKilled() {
        try (Box box = server.open("python-offline")) {
            stdout(python(box, """
                    import ctypes, signal
                    libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
                    assert libc.timer_create(1, (ctypes.c_int * 16)(0, 0, signal.SIGCONT, 0), ctypes.byref(timer)) == 0
                    assert libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, 2, 0), None) == 0"""));
            await().until(() -> threadStates(box).equals(List.of("S")));
            assertThat(python(box, "1").get("state_lost").asBoolean()).isTrue();
        }
    }

    @Test
    void aProcessThatForksToStayAheadDoesNotSurviveACell() {
        try (Box box = server.open("python-offline")) {
            stdout(python(box, """
                    import os, time
                    if os.fork() == 0:
                        while True:
                            if os.fork(): os._exit(0)
                    time.sleep(0.2)"""));
            assertThat(threadStates(box)).containsOnlyOnce("S").isSubsetOf("S", "T");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            import os; os._exit(7)                  | 7   |
            while True: pass                        | 124 | TIMEOUT
            while True: print('x' * 9999)           | 137 | OUTPUT_LIMIT_EXCEEDED
            big = [b'x' * n for n in [2**25] * 99]  | 137 | OUT_OF_MEMORY
            """)
    void aDeadInterpreterIsReportedAndReplaced(String code, int exitCode, String reason) {
        try (Box box = server.open("python-offline")) {
            python(box, "kept = 1");
            JsonNode died = box.call("run_python_code", "code", code, "timeout_seconds", exitCode == 124 ? 1 : 60);
            assertThat(died.get("exit_code").asInt()).isEqualTo(exitCode);
            assertThat(died.path("termination_reason").asString(null)).isEqualTo(reason);
            assertThat(died.get("state_lost").asBoolean()).isTrue();
            JsonNode next = python(box, "'kept' in globals()");
            assertThat(stdout(next)).isEqualTo("False\n");
            assertThat(next.has("state_lost")).isFalse();
        }
    }

    @Test
    void aLossThatACancelHidIsReportedByTheNextCell() {
        try (Box box = server.open("python-offline")) {
            python(box, "kept = 1");
            int run = box.start("run_python_code", "code", "while True: pass", "timeout_seconds", 120);
            await().until(() -> threadStates(box).contains("R"));
            server.notify("notifications/cancelled", Map.of("requestId", run));
            assertThat(python(box, "1").get("state_lost").asBoolean()).isTrue();
        }
    }

    /** As the host sees them; the supervisor is the one that sleeps. */
    private static List<String> threadStates(Box box) {
        return TestEngine.DOCKER
                .cli("top", box.container(), "-eL", "-o", "pid,state")
                .lines()
                .skip(1)
                .map(line -> line.strip().replaceAll(".*\\s", ""))
                .toList();
    }
}
