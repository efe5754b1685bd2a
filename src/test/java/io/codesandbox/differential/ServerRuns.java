package io.codesandbox.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs programs through one server, one at a time. */
final class ServerRuns implements AutoCloseable {
    private final Interpreter interpreter;
    private final Way.Setup setup;
    private final Path log = TestEngine.scratch().resolve("server.log");
    private final Server server;
    /** The session of the runs that need no container of their own. */
    private Box shared;

    ServerRuns(Interpreter interpreter, Way.Setup setup) {
        this.interpreter = interpreter;
        this.setup = setup;
        ProcessBuilder launcher = TestEngine.DOCKER.launcher(flags());
        List<String> command = new ArrayList<>(launcher.command());
        command.set(0, System.getProperty("differential.launcher", command.get(0)));
        launcher.command(command);
        launcher.environment().remove("CODE_SANDBOX_POOL_SIZE");
        this.server = new Server(TestEngine.DOCKER, launcher.redirectError(log.toFile()));
    }

    private String[] flags() {
        Stream<String> settings = Stream.of(
                "default-profile=toolbox-offline",
                "lenient=" + setup.lenient,
                "commands=" + setup.hasCommands(),
                "fail-closed=" + !setup.hasCommands(),
                // With pool-memory, as under the agent profile, one spare serves as a session or as a one-shot run.
                !setup.spare ? "pool-size=0" : setup.lenient ? "pool-memory=1MB" : "pool-size=1",
                "memory=" + interpreter.memory,
                "cpus=2",
                "pids=512",
                "default-timeout=100",
                "max-lifetime=7200",
                "idle-timeout=3600");
        return Stream.concat(Stream.of("--debug"), settings.map(setting -> "--code-sandbox." + setting))
                .toArray(String[]::new);
    }

    Outcome run(Program program, Way.Form form) throws IOException {
        if (form == Way.Form.ONE_SHOT) {
            awaitSpare("one-shot runs", () -> server.call(interpreter.codeTool, "code", ""));
            JsonNode run = server.call(interpreter.codeTool, "code", program.source(), "stdin", program.stdin());
            return outcome(List.of(run), Map.of());
        }
        if (form == Way.Form.CELL && setup.spare) {
            try (Box box = open()) {
                return runIn(box, program, form);
            }
        }
        if (shared == null || !shared.isAlive()) {
            shared = open();
        }
        try {
            return runIn(shared, program, form);
        } finally {
            if (form == Way.Form.CELL) {
                shared.call(interpreter.codeTool, "code", interpreter.exitCell);
            }
            emptyWorkspace();
        }
    }

    private Outcome runIn(Box box, Program program, Way.Form form) {
        program.sideFiles().forEach((path, text) -> succeeded(box.write(path, text)));
        List<JsonNode> runs = new ArrayList<>();
        if (form == Way.Form.CELL) {
            for (String cell : program.cells()) {
                JsonNode run = box.call(interpreter.codeTool, "code", cell, "stdin", program.stdin());
                runs.add(run);
                if (run.path("exit_code").asInt(-1) != 0) {
                    break;
                }
            }
        } else {
            succeeded(box.write(program.mainFile(), program.source()));
            runs.add(
                    form == Way.Form.FILE
                            ? box.call(interpreter.fileTool, "entrypoint", program.mainFile(), "stdin", program.stdin())
                            : box.sh(interpreter.program + " " + program.mainFile(), "stdin", program.stdin()));
        }
        runs.forEach(ServerRuns::succeeded);
        return outcome(runs, filesOf(box, "."));
    }

    private static Outcome outcome(List<JsonNode> runs, Map<String, String> files) {
        StringBuilder stdout = new StringBuilder();
        StringBuilder stderr = new StringBuilder();
        for (JsonNode run : runs) {
            stdout.append(succeeded(run).get("stdout").asString());
            stderr.append(run.get("stderr").asString());
        }
        return new Outcome(runs.get(runs.size() - 1).get("exit_code").asInt(), "" + stdout, "" + stderr, files);
    }

    /** A folder at a time, since with lenient a recursive listing does not enter node_modules. */
    private static Map<String, String> filesOf(Box box, String folder) {
        Map<String, String> files = new HashMap<>();
        for (JsonNode entry : succeeded(box.call("list_files", "path", folder, "recursive", false))
                .get("files")) {
            String path = entry.get("path").asString();
            if (entry.get("type").asString().equals("directory")) {
                files.putAll(filesOf(box, path));
            } else {
                JsonNode file = box.call("read_file", "path", path, "format", "base64", "max_bytes", 1 << 21);
                byte[] bytes = Base64.getDecoder()
                        .decode(succeeded(file).get("content").asString());
                files.put(path, new String(bytes, ISO_8859_1));
            }
        }
        return files;
    }

    private void emptyWorkspace() {
        if (setup.hasCommands()) {
            Box.stdout(shared.sh("find /workspace -mindepth 1 -delete"));
        } else {
            Box.stdout(shared.js("for (const name of fs.readdirSync('.')) fs.rmSync(name, {recursive: true})"));
        }
    }

    private Box open() throws IOException {
        awaitSpare("sessions", () -> create().close());
        return create();
    }

    private Box create() {
        return new Box(
                server,
                succeeded(server.call("create_sandbox")).get("session_id").asString(),
                "");
    }

    /** The pool keeps a spare of a kind only after that kind's first use. Its log says when one is ready. */
    private void awaitSpare(String use, Runnable firstUse) throws IOException {
        if (!setup.spare) {
            return;
        }
        String kind = "for toolbox-offline " + (setup.lenient ? "sandboxes" : use);
        if (!setup.lenient && lastNewsOf(kind).isEmpty()) {
            firstUse.run();
        }
        await("a spare " + kind)
                .atMost(Duration.ofMinutes(3))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .until(() -> lastNewsOf(kind), news -> news.contains("Pool: a spare is ready"));
    }

    private String lastNewsOf(String kind) throws IOException {
        return Files.readString(log, ISO_8859_1)
                .lines()
                .filter(line -> line.endsWith(kind))
                .reduce("", (earlier, later) -> later);
    }

    private static JsonNode succeeded(JsonNode result) {
        assertThat(result.path("ok").asBoolean()).as("%s", result).isTrue();
        return result;
    }

    @Override
    public void close() {
        server.close();
    }
}
