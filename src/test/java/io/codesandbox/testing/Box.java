package io.codesandbox.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A session on a {@link Server}, and its container's ID. */
public record Box(Server server, String id, String container) implements AutoCloseable {
    public static String code(JsonNode result) {
        return result.at("/error/code").asString("none in " + result);
    }

    /** Empty if the result has none. */
    public static String hint(JsonNode result) {
        return result.path("hint").asString("");
    }

    /** What a run printed, once it is seen to have succeeded. */
    public static String stdout(JsonNode run) {
        assertThat(run.path("exit_code").asInt(-1)).as("%s", run).isZero();
        return run.get("stdout").asString();
    }

    public int start(String tool, Object... arguments) {
        return server.start(
                tool,
                Stream.concat(Stream.of("session_id", id), Arrays.stream(arguments))
                        .toArray());
    }

    public JsonNode call(String tool, Object... arguments) {
        return server.payload(start(tool, arguments));
    }

    /** Writes paths and contents, given in turn. */
    public JsonNode write(String... files) {
        return call(
                "write_files",
                "overwrite",
                true,
                "files",
                IntStream.range(0, files.length / 2)
                        .mapToObj(i -> Map.of("path", files[2 * i], "content", files[2 * i + 1]))
                        .toList());
    }

    /** The session that a result of fork_sandbox names. Its container is not looked up. */
    public Box sibling(JsonNode forked) {
        assertThat(forked.has("session_id")).as("%s", forked).isTrue();
        return new Box(server, forked.get("session_id").asString(), "");
    }

    public JsonNode sh(String command, Object... arguments) {
        return call("run_command", with("command", command, arguments));
    }

    /** Starts a background job, and returns its ID. */
    public String job(String command, Object... arguments) {
        JsonNode started = sh(command, with("background", true, arguments));
        assertThat(started.has("job_id")).as("%s", started).isTrue();
        return started.get("job_id").asString();
    }

    public JsonNode check(String job, Object... arguments) {
        return call("check_job", with("job_id", job, arguments));
    }

    /** Runs a Python cell. */
    public JsonNode python(String code, Object... arguments) {
        return call("run_python_code", with("code", code, arguments));
    }

    /** Runs a JavaScript cell. */
    public JsonNode node(String code, Object... arguments) {
        return call("run_js_code", with("code", code, arguments));
    }

    private static Object[] with(String name, Object value, Object... others) {
        return Stream.concat(Stream.of(name, value), Arrays.stream(others)).toArray();
    }

    /** Runs CommonJS source in which {@code fs} is defined. */
    public JsonNode js(String source, Object... arguments) {
        return server.payload(startJs(source, arguments));
    }

    public int startJs(String source, Object... arguments) {
        assertThat(write("main.cjs", "const fs = require('fs');\n" + source)
                        .path("ok")
                        .asBoolean())
                .isTrue();
        return start(
                "run_javascript",
                Stream.concat(Stream.of("entrypoint", "main.cjs"), Arrays.stream(arguments))
                        .toArray());
    }

    public List<String> paths(Object... arguments) {
        return call("list_files", arguments)
                .required("files")
                .valueStream()
                .map(file -> file.get("path").asString())
                .toList();
    }

    public boolean isAlive() {
        return call("list_files", "recursive", false).get("ok").asBoolean();
    }

    @Override
    public void close() {
        if (server.process().isAlive()) {
            call("destroy_sandbox");
        }
    }
}
