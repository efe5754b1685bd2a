package io.codesandbox.supervisor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.CallContext;
import io.codesandbox.supervisor.Supervisor.Exit;
import io.codesandbox.supervisor.Supervisor.Mode;
import io.codesandbox.supervisor.Supervisor.Policy;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A waiting interpreter's exit is noticed before its memory is freed. That must not change what a run reports or leaves. */
class SnippetExitIT {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** Leaves the kernel enough to free that the supervisor looks several times meanwhile. */
    private static final String PRELUDE = """
            import ctypes, os, signal, sys, threading, time
            libc = ctypes.CDLL(None)
            libc.malloc.restype = libc.fdopen.restype = ctypes.c_void_p
            ctypes.memset(libc.malloc(300 << 20), 1, 300 << 20)
            """;

    private static final String AWAIT_TURN = "\nos.write(5, b'\\0'); os.read(5, 1)\n";
    private static final String START_IDLE_THREADS =
            "for _ in range(3): threading.Thread(target=libc.pause, daemon=True).start()";
    private static final String START_SLEEPER =
            "os.posix_spawn(sys.executable, ['python3', '-c', 'import time; time.sleep(600)'], {}, setsid=True)";

    private final Printed printed = new Printed();
    private Process container;
    private Supervisor supervisor;

    @BeforeAll
    static void buildImages() {
        TestEngine.DOCKER.setUp();
    }

    @AfterEach
    void endContainer() throws InterruptedException {
        supervisor.close();
        container.waitFor();
    }

    static Stream<Arguments> endings() {
        return Stream.of(
                argumentSet("the last line", "pass", 0),
                argumentSet("sys.exit", "sys.exit(3)", 3),
                argumentSet("os._exit", "os._exit(255)", 255),
                argumentSet("a signal", "os.kill(os.getpid(), signal.SIGTERM)", 143),
                argumentSet("an undumpable process", "libc.prctl(4, 0, 0, 0, 0); sys.exit(3)", 3),
                argumentSet(
                        "a name like /proc's fields", "libc.prctl(15, b') R 1 1 1 0 0 4', 0, 0, 0); sys.exit(3)", 3),
                argumentSet("a failed flush", "sys.stdout = open('/dev/full', 'w'); print('lost')", 120));
    }

    @ParameterizedTest
    @MethodSource("endings")
    void theStatusIsTheOneThatWaitGives(String code, int expected) throws IOException {
        start(Policy.LOCKED_DOWN);

        for (String preparation : List.of("", START_IDLE_THREADS)) {
            Exit exit = runWhenPrepared(preparation, code);

            assertThat(exit.ending()).isEqualTo(Supervisor.Ending.EXITED);
            assertThat(exit.code()).isEqualTo(expected);
        }
    }

    @Test
    void whatTheCLibraryFlushesAtExitArrives() throws IOException {
        start(Policy.LOCKED_DOWN);

        runWhenPrepared("", "libc.fputs(b'buffered', ctypes.c_void_p(libc.fdopen(1, b'w')))");

        assertThat(printed.text).hasToString("buffered");
    }

    @Test
    void theRunGoesOnWhenOnlyItsMainThreadHasEnded() throws IOException {
        start(Policy.LOCKED_DOWN);

        Exit exit = runWhenPrepared("""
                go = threading.Event()
                def finish():
                    go.wait(); time.sleep(0.2); os.write(1, b'late'); os._exit(5)
                threading.Thread(target=finish).start()
                """, "go.set(); libc.pthread_exit(None)");

        assertThat(printed.text).hasToString("late");
        assertThat(exit.code()).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void noProcessIsLeft(boolean startedAhead, boolean background) throws IOException {
        start(new Policy(true, background));

        Exit exit = startedAhead ? runWhenPrepared(START_SLEEPER, "") : runWhenPrepared("", START_SLEEPER);
        run(Mode.FILE, "import os; print(sum(name.isdigit() for name in os.listdir('/proc')), end='')");

        assertThat(exit.code()).isZero();
        assertThat(exit.clean()).isTrue();
        assertThat(printed.text).hasToString("2");
    }

    private void start(Policy policy) throws IOException {
        container = new ProcessBuilder(
                        TestEngine.DOCKER.program(),
                        "run",
                        "--rm",
                        "--interactive",
                        "--network=none",
                        "--cap-drop=ALL",
                        "--tmpfs=/workspace:uid=65532,gid=65532",
                        "--user=65532:65532",
                        BuiltInImage.PYTHON.reference(),
                        "120")
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        supervisor = SupervisorClient.connector(TIMEOUT, policy)
                .connect(container.getInputStream(), container.getOutputStream(), container.getOutputStream());
    }

    private Exit runWhenPrepared(String preparation, String code) {
        assertThat(run(Mode.PREPARE, PRELUDE + preparation + AWAIT_TURN + code).liveSlots())
                .containsExactly(0);
        return run(Mode.SNIPPET, "raise SystemExit('the prepared interpreter was not used')");
    }

    private Exit run(Mode mode, String source) {
        var program = new Supervisor.Program(
                mode,
                List.of("/usr/bin/python3", "-c", source),
                Map.of(),
                "",
                "",
                TIMEOUT,
                4096,
                Supervisor.Placement.inSlot(0));
        return supervisor.run(program, printed, new CallContext());
    }

    private static final class Printed implements Supervisor.Output {
        final StringBuilder text = new StringBuilder();

        @Override
        public void stdout(ByteBuffer bytes) {
            text.append(UTF_8.decode(bytes));
        }

        @Override
        public void stderr(ByteBuffer bytes) {
            stdout(bytes);
        }

        @Override
        public void pictures(ByteBuffer bytes) {}
    }
}
