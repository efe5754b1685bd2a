package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Snippets behave as scripts do. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OneShotIT {
    private Server server;

    Server newServer() {
        return new Server(TestEngine.DOCKER);
    }

    @BeforeAll
    void startServer() {
        server = newServer();
    }

    @AfterAll
    void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    JsonNode python(String code) {
        return server.call("run_python_code", "code", code);
    }

    private JsonNode js(String code) {
        return server.call("run_js_code", "code", code);
    }

    @Test
    void aTracebackShowsOnlyTheUsersLines() {
        JsonNode run = python("def half(n):\n    return n / 0\nhalf(1)");
        assertThat(run.get("exit_code").asInt()).isEqualTo(1);
        assertThat(run.get("stderr").asString().lines().filter(line -> line.contains("File \"")))
                .containsExactly(
                        "  File \"/workspace/main.py\", line 3, in <module>",
                        "  File \"/workspace/main.py\", line 2, in half");
        assertThat(run.get("stderr").asString()).contains("return n / 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1;\nnull.x", "await 1;\nnull.x", "1;\nlet = = 2"})
    void aJavaScriptErrorShowsTheUsersLineAndNoneOfOurs(String code) {
        JsonNode run = js(code);
        assertThat(run.get("exit_code").asInt()).isEqualTo(1);
        assertThat(run.get("stderr").asString())
                .containsPattern("/workspace/main\\.[cm]js:2")
                .doesNotContain(".sandbox");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "console.log(require('path').basename('a/b'))",
                "import {basename} from 'node:path'; console.log(basename('a/b'))",
                "const path = require('path'); console.log(await path.basename('a/b'))",
                "await (async () => console.log('b'))()",
                "(async () => { for await (sloppy of await (['b'])) console.log(sloppy) })()",
                "import os from 'os'; console.log(require('path').basename('a/b'))",
                "import {createRequire} from 'module'; const require = createRequire(import.meta.url); console.log('b')",
                "#!/usr/bin/env node\nsloppy = 'b'; if (require.main === module && process.argv.length === 2) console.log(sloppy)",
                "// import x from 'y'\nconst await = 'b'; console.log(await)"
            })
    void javaScriptRunsInEitherModuleStyle(String code) {
        JsonNode run = js(code);
        assertThat(stdout(run)).isEqualTo("b\n");
        assertThat(run.get("stderr").asString()).isEmpty();
    }

    @Test
    void timersWorkersAndExitHandlersFinish() {
        assertThat(stdout(js("""
                const {Worker, isMainThread, parentPort} = require('worker_threads');
                if (isMainThread) {
                  process.on('exit', () => console.log('exit'));
                  new Worker(__filename).on('message', text => setTimeout(() => console.log(text), 50));
                } else parentPort.postMessage('worker');"""))).isEqualTo("worker\nexit\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fork", "spawn", "forkserver"})
    void threadsPoolsAndExitHandlersFinish(String method) {
        assertThat(stdout(python("""
                import atexit, multiprocessing, threading
                def square(n): return n * n
                if __name__ == '__main__':
                    with multiprocessing.get_context('%s').Pool(2) as pool:
                        print(pool.map(square, [2, 3]))
                    atexit.register(print, 'exit')
                    threading.Timer(0.1, print, ['thread']).start()
                """.formatted(method)))).isEqualTo("[4, 9]\nthread\nexit\n");
    }

    @Test
    void theUsersObjectsAreFinalisedAtExit() {
        assertThat(stdout(python("""
                import pandas
                class Noisy:
                    def __del__(self): print('finalised')
                kept = Noisy()
                unflushed = open(1, 'w', closefd=False); unflushed.write('flushed\\n')
                """)).lines()).containsExactlyInAnyOrder("finalised", "flushed");
    }

    @Test
    void theDataLibrariesWorkFromTheirCaches() {
        JsonNode run = python("""
                import logging, os, socket, sqlite3, ssl, sys, zoneinfo
                logging.basicConfig(level=logging.INFO)  # matplotlib reports a rebuilt font list at this level
                import matplotlib.pyplot as plt, numpy as np, numpy.testing, pandas as pd, scipy.stats, threadpoolctl
                from sklearn.datasets import load_iris
                from sklearn.ensemble import RandomForestClassifier
                x, y = load_iris(return_X_y=True)
                print(RandomForestClassifier(random_state=0, n_jobs=-1).fit(x, y).score(x, y))
                print(pd.Timestamp('2024-07-01', tz='UTC').tz_convert('US/Eastern').hour, zoneinfo.ZoneInfo('Asia/Tokyo'))
                plt.plot([0, 1]); plt.title('Größe $x^2$'); plt.savefig('a.png')
                print(open('a.png', 'rb').read(4), {pool['num_threads'] for pool in threadpoolctl.threadpool_info()})
                print(all(os.path.exists(m.__cached__) for m in (pd, np, plt, logging)), socket.gethostbyname('localhost'))
                """);
        assertThat(stdout(run)).isEqualTo("1.0\n20 Asia/Tokyo\nb'\\x89PNG' {1}\nTrue 127.0.0.1\n");
        assertThat(run.get("stderr").asString()).isEmpty();
    }

    @Test
    void aMissingModuleGetsAHint() {
        assertThat(python("import absent").get("hint").asString()).contains("offline", "pandas");
        assertThat(js("import 'absent'").get("hint").asString()).contains("offline", "Node.js 22");
        assertThat(js("require('./absent')").has("hint")).isFalse();
    }

    @Test
    void javaScriptLosesNoOutputAtAnAbruptExit() {
        assertThat(js("console.log('x'.repeat(500000)); process.exit()")
                        .get("stdout_bytes")
                        .asInt())
                .isEqualTo(500_001);
    }

    @Test
    void aTimeoutKeepsWhatWasPrinted() {
        JsonNode run =
                server.call("run_python_code", "code", "print('a', end='')\nwhile True: pass", "timeout_seconds", 2);
        assertThat(run.get("stdout").asString()).isEqualTo("a");
        assertThat(run.get("termination_reason").asString()).isEqualTo("TIMEOUT");
    }

    @Test
    void runsShareNothingAndTakeNoSessionSlots() {
        List<Integer> runs = IntStream.range(0, 7)
                .mapToObj(n -> server.start(
                        "run_python_code", "code", "open('/tmp/x', 'x'); open('x', 'x'); print(" + n + ")"))
                .toList();
        assertThat(runs.stream().map(run -> stdout(server.payload(run)).strip()))
                .containsExactly("0", "1", "2", "3", "4", "5", "6");
    }
}
