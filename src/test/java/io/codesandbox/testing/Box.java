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
