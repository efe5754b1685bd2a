package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static io.codesandbox.testing.KeptServers.pythonAfterLosingTheSandbox;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.KeptServers;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.Shell;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** How a kept session comes back: after a lost interpreter, from a damaged save, and in another server. */
class KeptSessionsIT {
    private static final String TOOLBOX = "toolbox-offline";

    private static Path project;
    private static KeptServers servers;
    private static Server server;

    @BeforeAll
    static void startServer() {
        project = TestEngine.scratch();
        servers = KeptServers.agent(TestEngine.DOCKER, project);
        server = servers.start();
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            assertThat(server.finish()).doesNotContain("ERROR");
        }
    }

    @Test
    void recoveryLeavesOutWhatEndsTheInterpreterAndDoesNotGoOnForEver() {
        try (Box box = server.open(TOOLBOX)) {
            losePythonAfterSaving(box, """
                    class Hog:
                        def __reduce__(self): return exec, ("hog = []\\nwhile True: hog.append(b'x' * 50_000_000)",)
                    before, hog, after = [1], Hog(), [2]""");
            JsonNode recovered = box.python("before + after");
            assertThat(recovered.get("state_lost").asBoolean()).isTrue();
            assertThat(recovered.at("/resumed/variables_left_out")).hasToString("[\"hog\"]");
            assertThat(stdout(recovered)).isEqualTo("[1, 2]\n");
            servers.awaitSaved(box);

            for (int i = 0; i < 3; i++) {
                assertThat(box.python("os._exit(1)").at("/resumed/variables_left_out"))
                        .hasToString("[]");
            }
            assertThat(box.python("os._exit(1)")
                            .at("/resumed/variables_left_out")
                            .toString())
                    .contains("before", "after");
            assertThat(stdout(box.python("'before' in dir()"))).isEqualTo("False\n");
        }
    }

    @Test
    void arraysOnBothSidesOfAVariableThatDoesNotLoadComeBackWhole() {
        try (Box box = server.open(TOOLBOX)) {
            losePythonAfterSaving(box, """
                    import numpy as np
                    class Broken:
                        def __reduce__(self): return int, ('no number',)
                    before = np.arange(2_000_000); broken = [np.ones(9), Broken(), np.ones(7)]; after = -np.arange(900_000)""");
            JsonNode recovered =
                    box.python("print((before == np.arange(2_000_000)).all(), (after == -np.arange(900_000)).all())");

            assertThat(recovered.at("/resumed/variables_left_out")).hasToString("[\"broken\"]");
            assertThat(stdout(recovered)).isEqualTo("True True\n");
        }
    }

    @Test
    void aCellOrAForkAfterAnUnseenDeathHasTheSavedVariables() {
        try (Box box = server.open(TOOLBOX)) {
            losePythonAfterSaving(box, "n = 5");
            JsonNode cell = box.python("print(n, input(), file=open('runs', 'a')); os.getpid()", "stdin", "given");
            assertThat(cell.has("resumed") && cell.has("state_lost"))
                    .as("%s", cell)
                    .isTrue();
            assertThat(stdout(box.sh("cat runs"))).isEqualTo("5 given\n");

            servers.awaitSaved(box);
            KeptServers.killPythonUnseen(box, stdout(box.python("os.getpid()")).strip());
            try (Box fork = box.sibling(box.call("fork_sandbox"))) {
                assertThat(stdout(fork.python("n"))).isEqualTo("5\n");
            }
        }
    }

    @Test
    void aDamagedSaveGivesTheOneBeforeOrAClearError() throws IOException {
        Box box = server.open(TOOLBOX);
        stdout(box.python("n = 1; open('n', 'w').write('first');"));
        servers.awaitSaved(box);
        stdout(box.python("n = 2; open('n', 'w').write('second');"));
        servers.awaitSaved(box);
        Path saves = servers.folder(box).saves();
        byte[] segment = Files.readAllBytes(saves.resolve("segment-2"));
        segment[0]++;
        Files.write(saves.resolve("segment-2"), segment);

        JsonNode resumed = pythonAfterLosingTheSandbox(box, "print(n, open('n').read())");
        assertThat(stdout(resumed)).isEqualTo("1 first\n");
        assertThat(resumed.at("/resumed/calls_lost").asInt()).isPositive();
        assertThat(resumed.get("hint").asString()).contains("damaged");
        box.close();

        Box other = server.open(TOOLBOX);
        other.write("a", "text");
        servers.awaitSaved(other);
        Files.write(servers.folder(other).saves().resolve("segment-1"), new byte[2]);
        JsonNode refused = pythonAfterLosingTheSandbox(other, "1");
        assertThat(code(refused)).isEqualTo("INVALID_SESSION");
        assertThat(refused.toString()).contains("damaged");
        assertThat(other.call("destroy_sandbox").get("destroyed").asBoolean()).isTrue();
    }

    @Test
    void ofTwoServersThatRaceOnlyOneGetsTheSessionWhichHasExpiredInAThird() {
        try (Server brief = servers.start("--code-sandbox.idle-timeout=10")) {
            List<Box> boxes = Stream.generate(() -> KeptServers.create(brief, "python-offline"))
                    .limit(3)
                    .toList();
            Box last = brief.open("python-offline");
            boxes.forEach(box -> box.write("a", "text"));
            stdout(last.python("n = 5"));
            try (Server rival = servers.start()) {
                TestEngine.DOCKER.awaitGone(last.container());
                JsonNode again = last.python("n");
                assertThat(stdout(again)).isEqualTo("5\n");
                assertThat(again.has("resumed") && !again.has("session_destroyed"))
                        .isTrue();

                for (Box box : boxes) {
                    List<Box> racers = List.of(new Box(server, box.id(), ""), new Box(rival, box.id(), ""));
                    List<Integer> requests = racers.stream()
                            .map(racer -> racer.start("read_file", "path", "a"))
                            .toList();
                    List<String> answers = IntStream.range(0, 2)
                            .mapToObj(i -> racers.get(i).server().payload(requests.get(i)))
                            .map(answer -> answer.has("error")
                                    ? code(answer)
                                    : answer.get("content").asString())
                            .toList();
                    assertThat(answers).containsExactlyInAnyOrder("text", "SESSION_BUSY");
                    assertThat(code(box.call("destroy_sandbox"))).isEqualTo("SESSION_BUSY");
                    racers.get(answers.indexOf("text")).close();
                }
            }
        }
    }

    @Test
    void anEarlierProjectSandboxIsOfferedUntilItsChangesAreExported() {
        Shell.in(
                project,
                "seq 9 > a; seq 9 > gone; echo out > .gitignore; git init -q; git add .; git commit -qm start; seq 11 19 > draft");
        try (Server first = servers.start()) {
            Box box = new Box(first, "project", "");
            stdout(box.sh(
                    "sed -i s/^1$/box/ a; sed -i s/11/box/ draft; rm gone; echo new > added; echo ignored > out"));
            servers.awaitSaved(box);
            KeptServers.kill(first);
        }
        Shell.in(
                project,
                "sed -i s/^9$/host/ a; sed -i s/19/host/ draft; echo later > later; git add a; git commit -qm next");

        Box clean = new Box(server, "project", "");
        JsonNode started = clean.sh("echo ignored > out; git status --short");
        assertThat(stdout(started)).isEqualTo("?? draft\n?? later\n");
        Matcher offer = Pattern.compile("session_id is ([\\w-]{43})")
                .matcher(started.get("hint").asString());
        assertThat(offer.find()).isTrue();
        clean.close();

        try (Server second = servers.start()) {
            Box earlier = new Box(second, offer.group(1), "");
            JsonNode exported = earlier.call("export_changes");
            assertThat(exported.get("changes")
                            .valueStream()
                            .map(change -> change.get("path").asString() + " "
                                    + change.get("status").asString()))
                    .as("%s", exported)
                    .containsExactly("a modified", "added added", "draft modified", "gone deleted");
            assertThat(stdout(earlier.sh("grep -h '[a-z]' a draft; git log --format=%s; git status --short")))
                    .isEqualTo("box\nhost\nbox\nhost\nnext\n M a\n D gone\n?? added\n?? draft\n?? later\n");
            servers.awaitSaved(earlier);
            stdout(new Box(second, "project", "").sh("echo ignored > out"));
            servers.awaitSaved(new Box(second, "project", ""));
        }
        try (Server third = servers.start()) {
            assertThat(new Box(third, "project", "").sh("true").toString()).doesNotContain("session_id");
        }
    }

    /** The cell also imports {@code os}. */
    private static void losePythonAfterSaving(Box box, String cell) {
        String pid = stdout(box.python(cell + "\nimport os; os.getpid()")).strip();
        servers.awaitSaved(box);
        KeptServers.killPythonUnseen(box, pid);
    }
}
