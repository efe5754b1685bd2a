package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Without commands, nothing runs between calls: by default only a stopped interpreter is kept, and else its processes too. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BetweenCallsIT {
    private static final String WAKE_IN_TWO_SECONDS = """
        import ctypes, signal
        libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
        assert libc.timer_create(1, (ctypes.c_int * 16)(0, 0, signal.SIGCONT, 0), ctypes.byref(timer)) == 0
        assert libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, 2, 0), None) == 0
        """;

    private Server strict;
    private Server forgiving;

    @BeforeAll
    void startServers() {
        strict = new Server(TestEngine.DOCKER);
        forgiving = new Server(TestEngine.DOCKER, "--code-sandbox.fail-closed=false");
    }

    @AfterAll
    void stopServers() {
        Stream.of(strict, forgiving).filter(Objects::nonNull).forEach(Server::close);
    }

    @Test
    void betweenCellsTheInterpreterIsFrozenAndAllElseIsKilled() {
        try (Box box = strict.open("python-offline")) {
            stdout(box.python("""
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
            assertThat(stdout(box.python("child.wait()"))).isEqualTo("-9\n");
        }
    }

    @Test
    void anInterpreterThatWakesItselfIsKilled() {
        try (Box box = strict.open("python-offline")) {
            stdout(box.python(WAKE_IN_TWO_SECONDS));
            await().until(() -> threadStates(box).equals(List.of("S")));
            assertThat(box.python("1").get("state_lost").asBoolean()).isTrue();
        }
    }

    @Test
    void aProcessThatForksToStayAheadDoesNotSurviveACell() {
        try (Box box = strict.open("python-offline")) {
            stdout(box.python("""
                    import os, time
                    if os.fork() == 0:
                        while True:
                            if os.fork(): os._exit(0)
                    time.sleep(0.2)"""));
            assertThat(threadStates(box)).containsOnlyOnce("S").isSubsetOf("S", "T");
        }
    }

    @Test
    void aCellsProcessesAreKeptStoppedAndWorkInTheNext() {
        try (Box box = forgiving.open("python-offline")) {
            stdout(box.python("""
                import multiprocessing, os, subprocess, sys
                pool = multiprocessing.Pool(2)
                spinner = subprocess.Popen([sys.executable, '-c', 'while True: pass'], start_new_session=True)"""));
            assertThat(threadStates(box))
                    .hasSizeGreaterThan(4)
                    .containsOnlyOnce("S")
                    .isSubsetOf("S", "T");
            box.write("file.py", "import os; os.fork() or os.execvp('python3', ['python3', '-c', 'while True: pass'])");
            int kept = threadStates(box).size();
            stdout(box.call("run_python", "entrypoint", "file.py"));
            assertThat(threadStates(box)).hasSize(kept).containsOnlyOnce("S").isSubsetOf("S", "T");
            assertThat(stdout(box.python("pool.map(abs, [-1, -2]), spinner.poll()")))
                    .isEqualTo("([1, 2], None)\n");
        }
    }

    /** The second stops itself again after each short burst, so that it is seldom seen awake. */
    @ParameterizedTest
    @ValueSource(strings = {"while True: pass", "while True: sum(range(500000)); os.kill(os.getpid(), signal.SIGSTOP)"})
    void aKeptProcessThatWakesItselfIsKilled(String work) {
        try (Box box = forgiving.open("python-offline")) {
            box.write("waker.py", WAKE_IN_TWO_SECONDS + "import os, time; print(flush=True); time.sleep(1)\n" + work);
            stdout(
                    box.python(
                            "import subprocess; child = subprocess.Popen(['python3', 'waker.py'], stdout=-1); child.stdout.readline();"));
            await().until(() -> threadStates(box).equals(List.of("S")));
            assertThat(box.python("1").get("state_lost").asBoolean()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        import os; os._exit(7)                  | 7   |
        while True: print('x' * 9999)           | 137 | OUTPUT_LIMIT_EXCEEDED
        big = [b'x' * n for n in [2**25] * 99]  | 137 | OUT_OF_MEMORY
        """)
    void aDeadInterpreterIsReportedAndReplaced(String code, int exitCode, String reason) {
        try (Box box = strict.open("python-offline")) {
            box.python("kept = 1");
            JsonNode died = box.python(code);
            assertThat(died.get("exit_code").asInt()).isEqualTo(exitCode);
            assertThat(died.path("termination_reason").asString(null)).isEqualTo(reason);
            assertThat(died.get("state_lost").asBoolean()).isTrue();
            JsonNode next = box.python("'kept' in globals()");
            assertThat(stdout(next)).isEqualTo("False\n");
            assertThat(next.has("state_lost")).isFalse();
        }
    }

    @Test
    void aLossThatACancelHidIsReportedByTheNextCell() {
        try (Box box = forgiving.open("python-offline")) {
            box.python("import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])");
            int run = box.start(
                    "run_python_code",
                    "code",
                    "signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass",
                    "timeout_seconds",
                    120);
            await().until(() -> threadStates(box).contains("R"));
            forgiving.notify("notifications/cancelled", Map.of("requestId", run));
            assertThat(box.python("1").get("state_lost").asBoolean()).isTrue();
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
