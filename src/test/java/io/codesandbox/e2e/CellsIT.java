package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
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
            1;\\nnull.x                                     | cell-2:2
            let = = 1                                       | SyntaxError: Unexpected token '='
            import {absent} from 'node:fs'                  | does not provide an export named 'absent'
            throw 5                                         | Uncaught 5
            void setTimeout(() => { throw Error('late') })  | Error: late
            void Promise.reject(Error('unhandled'))         | Error: unhandled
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

            assertThat(stuck.get("exit_code").asInt()).isEqualTo(13);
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
}
