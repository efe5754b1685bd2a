package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Whatever a cell is doing at its timeout, it ends there, keeps the variables and leaves the next cell alone. */
class InterruptsIT {
    private static Server server;
    private static Box box;

    @BeforeAll
    static void openSession() {
        server = new Server(TestEngine.DOCKER, "--spring.profiles.active=agent");
        box = server.open("toolbox-offline");
        stdout(box.sh("mkfifo /tmp/silent"));
        stdout(box.python("import asyncio, concurrent.futures, os, threading, time; kept = 42"));
        stdout(box.node("const kept = 42, fs = require('fs'), sleep = require('timers/promises').setTimeout"));
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "open('/tmp/silent').read()",
                "while True: os.system('sleep 60')",
                "await asyncio.sleep(0)\nwhile True: pass",
                "async def talk():\n  while True: print(await asyncio.sleep(.02))\ntask = asyncio.create_task(talk())\nawait asyncio.sleep(60)",
                "def talk():\n  while True: print(time.sleep(.02))\nwith concurrent.futures.ThreadPoolExecutor(2) as pool: [pool.submit(talk) for _ in range(5)]"
            })
    void python(String code) {
        JsonNode run = box.python(code, "timeout_seconds", 1);

        assertInterrupted(run);
        assertThat(run.get("stderr").asString())
                .contains("File \"<cell ", "KeyboardInterrupt")
                .doesNotContain(".sandbox");
        assertUndisturbed(box.python("await asyncio.sleep(.2, kept)"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "process.on('SIGINT', () => process.exit()); await 0; for (;;);",
                "for (const n of [1, 2]) setTimeout(() => { for (;;); }); setInterval(console.log, 20)",
                "setImmediate(() => {}); setImmediate(() => { for (;;); })",
                "(function again() { process.nextTick(again) })()",
                "for (;;) console.log(await sleep(20))",
                "for (;;) if (await fs.promises.readFile('/etc/passwd') && Date.now() % 20 === 0) console.log()",
                "fs.readSync(fs.openSync('/tmp/silent', 'r+'), Buffer.alloc(1))"
            })
    void javaScript(String code) {
        assertInterrupted(box.node(code, "timeout_seconds", 1));
        assertUndisturbed(box.node("await sleep(200, kept)"));
    }

    @Test
    void aFloodLeavesTheStreamsWorking() {
        assertThat(box.node("for (;;) console.log('x'.repeat(999))")
                        .get("termination_reason")
                        .asString())
                .isEqualTo("OUTPUT_LIMIT_EXCEEDED");
        assertUndisturbed(box.node("console.log(kept)"));
    }

    @Test
    void aSignalBetweenCellsDoesNothing() {
        String python = stdout(box.python("os.getpid()")).strip();
        String node = stdout(box.node("process.pid")).strip();

        stdout(box.sh("kill -INT " + python + " " + node));

        assertUndisturbed(box.python("await asyncio.sleep(.2, kept)"));
        assertUndisturbed(box.node("await sleep(700, kept)"));
    }

    private static void assertInterrupted(JsonNode run) {
        assertThat(run.get("timed_out").asBoolean()).as("%s", run).isTrue();
        assertThat(run.has("state_lost")).as("%s", run).isFalse();
    }

    private static void assertUndisturbed(JsonNode run) {
        assertThat(stdout(run)).isEqualTo("42\n");
        assertThat(run.get("stderr").asString()).isEmpty();
    }
}
