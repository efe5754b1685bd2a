package io.codesandbox.faults;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A program uses up all that its sandbox has of something. Fail-closed is off, so that what is left can be seen. */
@EnabledOnOs(OS.LINUX)
class ExhaustionIT {
    private static final String COUNT_PROCESSES =
            "import os; print(sum(name.isdigit() for name in os.listdir('/proc')))";
    private static final String FORK_WITHOUT_END = """
            import os
            print('forking', flush=True)
            while True:
                try:
                    if os.fork() == 0:
                        os.setsid()
                    elif %s:
                        os._exit(0)
                except OSError:
                    pass
            """;

    private static Stage stage;
    private Box box;

    @BeforeAll
    static void startServer() {
        TestEngine.DOCKER.setUp();
        stage = new Stage(
                "--code-sandbox.fail-closed=false",
                "--code-sandbox.memory=256MB",
                "--code-sandbox.workspace-size=8MB",
                "--code-sandbox.max-workspace-entries=100000");
    }

    @AfterAll
    static void nothingIsLeft() throws IOException {
        if (stage != null) {
            try (Stage ended = stage) {
                ended.assertRecovered();
            }
        }
    }

    @BeforeEach
    void openSession() {
        box = stage.open("python-offline");
    }

    @AfterEach
    void closeSession() {
        box.close();
    }

    private JsonNode python(String source, int timeoutSeconds) {
        box.write("main.py", source);
        return box.call("run_python", "entrypoint", "main.py", "timeout_seconds", timeoutSeconds);
    }

    private JsonNode cell(String source) {
        return box.call("run_python_code", "code", source);
    }

    @Test
    void aProgramThatForksWithoutEndIsStoppedAtItsTimeout() {
        JsonNode run = python(FORK_WITHOUT_END.formatted("False"), 3);
        assertThat(run.path("termination_reason").asString()).as("%s", run).isEqualTo("TIMEOUT");
        assertThat(run.get("stdout").asString()).isEqualTo("forking\n");
        assertThat(stdout(python(COUNT_PROCESSES, 30))).isEqualTo("2\n");
    }

    /** Here a cell's processes are kept. BetweenCallsIT has the default, where they are killed. */
    @Test
    void processesThatForkAndExitWithoutEndAreAllStoppedAfterTheirCell() {
        box.write("hop.py", FORK_WITHOUT_END.formatted("os.getpid() % 4"));
        assertThat(stdout(cell("""
                import subprocess, sys, time
                hopping = subprocess.Popen([sys.executable, 'hop.py'], stdout=subprocess.PIPE)
                print(hopping.stdout.readline()); time.sleep(0.5)"""))).isEqualTo("b'forking\\n'\n");
        assertThat(TestEngine.DOCKER
                        .cli("top", box.container(), "-o", "pid,state,args")
                        .lines()
                        .filter(line -> line.contains("hop.py")))
                .isNotEmpty()
                .allMatch(line -> line.matches("\\d+ +T .*"));
        assertThat(stdout(cell("6 * 7"))).isEqualTo("42\n");
    }

    @Test
    void aCellThatFillsTheMemoryLosesItsVariablesAndKeepsItsFiles() {
        stdout(cell("open('kept', 'w').close(); hoard = []"));
        JsonNode run = cell("while True: hoard.append(b'x' * (1 << 24))");
        assertThat(run.path("termination_reason").asString()).as("%s", run).isEqualTo("OUT_OF_MEMORY");
        assertThat(run.get("state_lost").asBoolean()).isTrue();
        assertThat(stdout(cell("import os; os.listdir()"))).isEqualTo("['kept']\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/workspace", "/tmp", "/dev/shm"})
    void aProgramThatFillsADiskKeepsTheSession(String folder) {
        JsonNode run = python("""
                with open('%s/filler', 'wb', buffering=0) as file:
                    while True: file.write(bytes(1 << 20))""".formatted(folder), 30);
        assertThat(run.path("stderr").asString()).as("%s", run).contains("No space left on device");
        if (folder.equals("/workspace")) {
            assertThat(code(box.write("new/file", "x"))).isEqualTo("WORKSPACE_LIMIT_EXCEEDED");
            assertThat(box.paths()).containsExactly("filler", "main.py");
            box.call("delete_files", "paths", List.of("filler"));
        }
        assertThat(stdout(python("print('room')", 30))).isEqualTo("room\n");
    }

    @Test
    void aBatchThatRunsOutOfInodesForItsFoldersChangesNothing() {
        box.write("kept", "old");
        assertThat(stdout(python("""
                import itertools, os
                os.mkdir('many')
                try:
                    for i in itertools.count(): open(f'many/{i}', 'w').close()
                except OSError as e:
                    print(e.strerror)
                for i in range(6): os.remove(f'many/{i}')""", 60))).isEqualTo("No space left on device\n");

        // Three inodes go to the files, and the fourth folder finds none.
        assertThat(code(box.write("kept", "new", "a/b/one", "", "a/c/d/e/two", "")))
                .isEqualTo("WORKSPACE_LIMIT_EXCEEDED");
        assertThat(box.paths("recursive", false)).containsExactly("kept", "main.py", "many");
        assertThat(box.call("read_file", "path", "kept").get("content").asString())
                .isEqualTo("old");
        assertThat(box.write("kept", "new", "a/b/one", "", "a/c/two", "")
                        .get("ok")
                        .asBoolean())
                .isTrue();
    }
}
