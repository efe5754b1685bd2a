package io.codesandbox.faults;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.SessionId;
import io.codesandbox.testing.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** One user of a server, who makes seeded calls in turn and knows what each must return. */
final class SoakClient {
    private static final String OK = "ok";

    private final Server server;
    private final boolean failClosed;
    private final Random random;
    private final List<String> calls = new ArrayList<>();
    private final List<Integer> cancelled = new ArrayList<>();
    private final Map<String, String> files = new TreeMap<>();
    /** The session's running jobs, each with the word that it prints when it is stopped. */
    private final Map<String, String> jobs = new TreeMap<>();

    private Phrases phrases;
    private String session;
    /** The variable that the session's cells add to, or null if its interpreter has none. */
    private Long total;

    SoakClient(Server server, boolean failClosed, long seed) {
        this.server = server;
        this.failClosed = failClosed;
        this.random = new Random(new Random(seed).nextLong());
    }

    static String describe(String tool, String result, String sessionHash) {
        return tool + " " + result + " " + sessionHash;
    }

    /** Each call as its audit line must describe it. */
    List<String> calls() {
        return calls;
    }

    void assertCancelledCallsGotNoReply() {
        assertThat(cancelled).noneMatch(server::answered);
    }

    void work(int count) {
        while (calls.size() < count) {
            if (session == null) {
                create();
            }
            int roll = random.nextInt(200);
            if (!failClosed && random.nextInt(5) == 0) {
                useShell();
            } else if (roll < 40) {
                write();
            } else if (roll < 100) {
                useFiles();
            } else if (roll < 125) {
                badInput();
            } else if (roll < 170) {
                cell();
            } else if (roll < 188) {
                runFile();
            } else if (roll < 189) {
                fork();
            } else if (roll < 194) {
                oneShot();
            } else if (roll < 196) {
                timeOut();
            } else if (roll < 198) {
                cancel();
            } else {
                destroy();
            }
        }
        if (session != null) {
            destroy();
        }
    }

    private JsonNode call(String expected, String tool, Object... arguments) {
        return checked(expected, tool, session, server.call(tool, withSession(arguments)));
    }

    private Object[] withSession(Object... arguments) {
        return Stream.concat(Stream.of("session_id", session), Arrays.stream(arguments))
                .toArray();
    }

    private JsonNode checked(String expected, String tool, String id, JsonNode result) {
        assertThat(result.at("/error/code").asString(OK))
                .as("%s: %s", tool, result)
                .isEqualTo(expected);
        note(tool, expected, id);
        return result;
    }

    private void note(String tool, String result, String id) {
        calls.add(describe(tool, result, id == null ? "" : new SessionId(id).hash()));
    }

    private String word() {
        return "w" + Long.toHexString(random.nextLong());
    }

    private void create() {
        phrases = Phrases.ALL.get(random.nextInt(2));
        JsonNode created = server.call("create_sandbox", "profile", failClosed ? phrases.profile() : "toolbox-offline");
        session = created.path("session_id").asString(null);
        checked(OK, "create_sandbox", session, created);
        files.clear();
        jobs.clear();
        total = null;
        list();
        put(phrases.file(), phrases.echo());
    }

    private void destroy() {
        assertThat(call(OK, "destroy_sandbox").get("destroyed").asBoolean()).isTrue();
        assertEnded();
    }

    private void assertEnded() {
        call("INVALID_SESSION", "list_files");
        session = null;
    }

    private String somePath() {
        return List.of("", "a/", "a/b/").get(random.nextInt(3)) + "f" + random.nextInt(3);
    }

    private void write() {
        put(somePath(), word() + "é日\n".repeat(random.nextInt(50) == 0 ? 150_000 : random.nextInt(200)));
    }

    private void put(String path, String content) {
        JsonNode written =
                call(OK, "write_files", "overwrite", true, "files", List.of(Map.of("path", path, "content", content)));
        assertThat(written.at("/files/0/status").asString())
                .isEqualTo(files.put(path, content) == null ? "written" : "overwritten");
    }

    private void useFiles() {
        String path = somePath();
        String content = files.get(path);
        int roll = random.nextInt(6);
        if (roll == 0) {
            list();
        } else if (roll == 1) {
            assertThat(call(OK, "delete_files", "paths", List.of(path))
                            .get(files.remove(path) == null ? "missing" : "deleted"))
                    .hasSize(1);
        } else if (content == null) {
            call("FILE_NOT_FOUND", "read_file", "path", path);
        } else if (roll == 2) {
            String added = "w" + random.nextInt(10);
            call(OK, "edit_file", "path", path, "old_text", "w", "new_text", added);
            files.put(path, content.replace("w", added));
        } else {
            String read = call(OK, "read_file", "path", path, "max_bytes", 2 << 20)
                    .get("content")
                    .asString();
            assertThat(read.equals(content))
                    .as("%s reads as it was written", path)
                    .isTrue();
        }
    }

    private void list() {
        assertThat(call(OK, "list_files")
                        .get("files")
                        .valueStream()
                        .filter(entry -> entry.get("type").asString().equals("file"))
                        .map(entry -> entry.get("path").asString()))
                .containsExactlyElementsOf(files.keySet());
    }

    private void badInput() {
        switch (random.nextInt(5)) {
            case 0 -> call("PATH_TRAVERSAL", "read_file", "path", "../" + word());
            case 1 -> call("INVALID_PATH", "delete_files", "paths", List.of(phrases.file(), "/" + word()));
            case 2 -> call("INVALID_REQUEST", "list_files", "max_depth", "5");
            case 3 -> call("INVALID_REQUEST", phrases.codeTool(), "code", "1", word(), 1);
            default ->
                checked("INVALID_REQUEST", "create_sandbox", null, server.call("create_sandbox", "profile", word()));
        }
    }

    private void cell() {
        int added = random.nextInt(1000);
        String path = "f" + random.nextInt(3);
        String content = word();
        String code = (total == null ? "total = " : "total += ") + added + ";\n"
                + phrases.save().formatted(path, content) + "\n"
                + phrases.print().formatted("total");
        total = added + (total == null ? 0 : total);
        files.put(path, content);
        assertThat(stdout(call(OK, phrases.codeTool(), "code", code))).isEqualTo(total + "\n");
    }

    private void runFile() {
        String input = word();
        String argument = word();
        JsonNode run = call(
                OK, phrases.fileTool(), "entrypoint", phrases.file(), "stdin", input, "arguments", List.of(argument));
        assertThat(run.get("exit_code").asInt()).as("%s", run).isEqualTo(3);
        assertThat(run.get("stdout").asString()).isEqualTo(input + argument + "\n");
    }

    void oneShot() {
        Phrases own = Phrases.ALL.get(random.nextInt(2));
        String word = word();
        JsonNode run = server.call(own.codeTool(), "code", own.print().formatted("'" + word + "'"));
        assertThat(stdout(checked(OK, own.codeTool(), null, run))).isEqualTo(word + "\n");
    }

    /** Only the server that does not fail closed takes commands. */
    private void useShell() {
        String word = word();
        int roll = random.nextInt(4);
        if (roll == 0 && jobs.size() < 3) {
            // It churns out of sight of the listings, and has set its trap by the time it has printed.
            String job = call(
                            OK,
                            "run_command",
                            "background",
                            true,
                            "command",
                            "trap 'echo " + word
                                    + "; exit 9' TERM; echo up; while :; do d=$(mktemp -d); rmdir $d; sleep .2; done 2>/dev/null")
                    .get("job_id")
                    .asString();
            await().atMost(Duration.ofMinutes(1))
                    .pollInSameThread()
                    .until(() -> call(OK, "check_job", "job_id", job)
                            .get("stdout")
                            .asString()
                            .equals("up\n"));
            jobs.put(job, word);
        } else if (roll == 1 && !jobs.isEmpty()) {
            String job = jobs.keySet().iterator().next();
            assertThat(call(OK, "check_job", "job_id", job).get("running").asBoolean())
                    .isTrue();
            JsonNode stopped = call(OK, "check_job", "job_id", job, "stop", true);
            assertThat(stopped.get("stdout").asString()).isEqualTo(jobs.remove(job) + "\n");
            assertThat(stopped.get("exit_code").asInt()).isEqualTo(9);
        } else {
            assertThat(stdout(call(
                            OK, "run_command", "command", "cat; echo $W", "stdin", word, "env", Map.of("W", word))))
                    .isEqualTo(word + word + "\n");
        }
    }

    /** Goes on in the fork, which must be as the source was. */
    private void fork() {
        String forked = call(OK, "fork_sandbox").get("session_id").asString();
        destroy();
        session = forked;
        jobs.clear();
        total = phrases.codeTool().equals("run_python_code") ? total : null;
        list();
    }

    private void timeOut() {
        JsonNode run = call(OK, phrases.codeTool(), "code", phrases.spin(), "timeout_seconds", 1);
        assertThat(run.get("exit_code").asInt()).isEqualTo(124);
        assertThat(run.path("session_destroyed").asBoolean(false)).isEqualTo(failClosed);
        cellWasStopped();
    }

    /** A cancel that overtook its run would keep the session, so it waits for the run's first output. */
    private void cancel() {
        String word = word();
        String code = phrases.print().formatted("'" + word + "'") + "\n" + phrases.spin();
        int run = server.send(
                "tools/call",
                Map.of(
                        "name", phrases.codeTool(),
                        "_meta", Map.of("progressToken", word),
                        "arguments", Map.of("session_id", session, "code", code, "timeout_seconds", 120)));
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> server.otherLines().removeIf(line -> line.contains(word)));
        server.notify("notifications/cancelled", Map.of("requestId", run));
        cancelled.add(run);
        note(phrases.codeTool(), "CANCELLED", session);
        cellWasStopped();
    }

    /** With fail-closed off the cell is interrupted, so its total stands. */
    private void cellWasStopped() {
        if (failClosed) {
            assertEnded();
        } else {
            list();
        }
    }
}
