package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PoolIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;
    private static final String PRELOADED =
            "import sys; print('pandas' in sys.modules['_code_sandbox.imports.ahead'].hidden)\n";

    private Spares spares;
    private Server server;

    private void start(String... flags) {
        ProcessBuilder launcher = DOCKER.launcher(flags);
        launcher.environment().remove("CODE_SANDBOX_POOL_SIZE");
        spares = new Spares(DOCKER);
        server = new Server(DOCKER, launcher);
    }

    @AfterEach
    void stop() {
        if (server != null) {
            assertThat(server.finish()).isEmpty();
        }
    }

    /** A session in the next spare. */
    private Box pooledSession(String profile) {
        server.call(
                "destroy_sandbox",
                "session_id",
                server.call("create_sandbox", "profile", profile)
                        .get("session_id")
                        .asString());
        String container = spares.awaitNext();
        return new Box(
                server,
                server.call("create_sandbox", "profile", profile)
                        .get("session_id")
                        .asString(),
                container);
    }

    @Test
    void twoPooledRunsShareNoFilesVariablesProcessesOrRandomState() {
        start();
        server.call("run_python_code", "code", "");
        String probe = PRELOADED + """
                import builtins, numpy, os, random, subprocess
                places = ['left', '/tmp/left', '/dev/shm/left']
                print(any(map(os.path.exists, places)), hasattr(builtins, 'left'), hasattr(numpy, 'left'), 'LEFT' in os.environ)
                print(sum(name.isdigit() for name in os.listdir('/proc')), [name for name in os.environ if 'SANDBOX' in name])
                print(random.random(), numpy.random.random(), hash('text'), sep='\\n')
                for place in places: open(place, 'w')
                builtins.left = numpy.left = os.environ['LEFT'] = '1'
                subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'], start_new_session=True)
                random.seed(1); numpy.random.seed(1)
                """;
        List<String> draws = new ArrayList<>();
        for (int run = 0; run < 2; run++) {
            String container = spares.awaitNext();
            List<String> lines = stdout(server.call("run_python_code", "code", probe))
                    .lines()
                    .toList();
            assertThat(lines).startsWith("True", "False False False False", "2 []");
            draws.addAll(lines.subList(3, 6));
            DOCKER.awaitGone(container);
        }
        assertThat(draws).doesNotHaveDuplicates();
    }

    @Test
    void aPooledRunReturnsItsFiguresAndReadsItsStdin() {
        start();
        server.call("run_python_code", "code", "");
        spares.awaitNext();
        int run = server.start(
                "run_python_code",
                "stdin",
                "given",
                "code",
                PRELOADED
                        + "import matplotlib; matplotlib.use('Agg')\nimport matplotlib.pyplot as plt; plt.plot([1]); print(input())");
        assertThat(stdout(server.payload(run))).isEqualTo("True\ngiven\n");
        assertThat(Server.images(server.await(run))).hasSize(1);
    }

    @Test
    void aSessionsFirstCellFindsTheLibrariesLoaded() {
        start();
        try (Box box = pooledSession("python-offline")) {
            JsonNode first = box.call("run_python_code", "code", PRELOADED + "kept = 1; 1 / 0");
            assertThat(first.get("stdout").asString()).isEqualTo("True\n");
            assertThat(first.get("stderr").asString()).contains("<cell 1>");
            box.write("file.py", "");
            assertThat(box.call("run_python", "entrypoint", "file.py").has("state_lost"))
                    .isFalse();
            assertThat(stdout(box.call("run_python_code", "code", "kept"))).isEqualTo("1\n");
        }
    }

    @Test
    void aPooledSessionIsHardenedAndAFileRunHasItToItself() {
        start();
        try (Box box = pooledSession("javascript-offline")) {
            Isolation.assertSeenByTheEngine(DOCKER.inspect(box.container()));
            JsonNode run = box.js("console.log(fs.readdirSync('/proc').filter(Number).length)");
            assertThat(stdout(run)).isEqualTo("2\n");
            assertThat(run.has("state_lost")).isFalse();
            Isolation.assertSeenByTheProgram(box);
        }
    }

    @Test
    void aDeadSpareIsReplacedUnseen() {
        start();
        server.call("run_js_code", "code", "");
        DOCKER.cli("kill", spares.awaitNext());
        assertThat(stdout(server.call("run_js_code", "code", "console.log(1)"))).isEqualTo("1\n");
    }

    @Test
    void aTakenSparesWatchdogKeepsTheSessionsLifetimeWhileTheServerIsStopped() {
        start("--code-sandbox.max-lifetime=30", "--code-sandbox.idle-timeout=600");
        Box box = pooledSession("javascript-offline");
        spares.awaitNext(); // so that no start is under way when the server stops
        String pid = Long.toString(server.process().pid());
        Command.run("sh", "-c", "kill -STOP " + pid).succeeded();
        try {
            await().atMost(Duration.ofSeconds(90))
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> !DOCKER.containers().contains(box.container()));
        } finally {
            Command.run("sh", "-c", "kill -CONT " + pid).succeeded();
        }
        assertThat(Box.code(box.call("list_files"))).isEqualTo("SESSION_EXPIRED");
    }
}
