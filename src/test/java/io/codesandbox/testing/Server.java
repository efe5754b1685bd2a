package io.codesandbox.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.support.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The packaged server as a process, spoken to line by line. */
public final class Server implements AutoCloseable {
    private final EngineUnderTest engine;
    private final Process process;
    private final CompletableFuture<String> stderr;
    private final Map<Integer, CompletableFuture<JsonNode>> replies = new ConcurrentHashMap<>();
    private final List<String> otherLines = new CopyOnWriteArrayList<>();
    private int lastId;

    public Server(EngineUnderTest engine, String... flags) {
        this(engine, engine.launcher(flags));
    }

    public Server(EngineUnderTest engine, ProcessBuilder launcher) {
        this.engine = engine;
        try {
            this.process = launcher.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.stderr = Command.drain(process.getErrorStream());
        Threads.start("replies", () -> process.inputReader(UTF_8).lines().forEach(this::receive));
        await(send(
                "initialize",
                Map.of(
                        "protocolVersion",
                        "2025-11-25",
                        "capabilities",
                        Map.of(),
                        "clientInfo",
                        Map.of("name", "test", "version", "1"))));
        notify("notifications/initialized", Map.of());
    }

    private void receive(String line) {
        JsonNode message = line.startsWith("{")
                ? JsonMapper.shared().readTree(line)
                : JsonMapper.shared().missingNode();
        if (message.path("id").isInt()) {
            replies.get(message.get("id").asInt()).complete(message);
        } else {
            otherLines.add(line);
        }
    }

    public synchronized int send(String method, Map<String, ?> params) {
        replies.put(++lastId, new CompletableFuture<>());
        write(Map.of("jsonrpc", "2.0", "id", lastId, "method", method, "params", params));
        return lastId;
    }

    public void notify(String method, Map<String, ?> params) {
        write(Map.of("jsonrpc", "2.0", "method", method, "params", params));
    }

    private synchronized void write(Map<String, ?> message) {
        try {
            process.getOutputStream().write((JsonMapper.shared().writeValueAsString(message) + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The request's MCP result. */
    public JsonNode await(int id) {
        return replies.get(id).orTimeout(120, TimeUnit.SECONDS).join().required("result");
    }

    public boolean answered(int id) {
        return replies.get(id).isDone();
    }

    /** Sends a tool call, whose arguments are names and values in turn. */
    public int start(String tool, Object... arguments) {
        Map<Object, Object> fields = new HashMap<>();
        for (int i = 0; i < arguments.length; i += 2) {
            fields.put(arguments[i], arguments[i + 1]);
        }
        return send("tools/call", Map.of("name", tool, "arguments", fields));
    }

    public JsonNode payload(int id) {
        return JsonMapper.shared().readTree(await(id).at("/content/0/text").asString());
    }

    /** The images of an MCP result. */
    public static List<byte[]> images(JsonNode result) {
        return result.get("content")
                .valueStream()
                .filter(part -> part.get("type").asString().equals("image"))
                .map(part -> Base64.getDecoder().decode(part.get("data").asString()))
                .toList();
    }

    public JsonNode call(String tool, Object... arguments) {
        return payload(start(tool, arguments));
    }

    public Box open(String profile) {
        Set<String> before = engine.containers();
        JsonNode created = call("create_sandbox", "profile", profile);
        assertThat(created.has("session_id")).as("%s", created).isTrue();
        String container = engine.containers().stream()
                .filter(id -> !before.contains(id))
                .findFirst()
                .orElseThrow();
        return new Box(this, created.get("session_id").asString(), container);
    }

    public Box open() {
        return open("javascript-offline");
    }

    /** End it through its handle: {@link Process#destroy} also closes the streams that are being read. */
    public Process process() {
        return process;
    }

    /** Sends a signal, named as for kill, unless the server has ended. */
    public void signal(String name) {
        Command kill = Command.run("sh", "-c", "kill -s $0 $1", name, Long.toString(process.pid()));
        if (kill.exitCode() != 0) {
            assertThat(process.onExit()).as(kill.stderr()).succeedsWithin(Duration.ofSeconds(5));
        }
    }

    public void stopAsClaudeCodeDoes() throws InterruptedException {
        signal("INT");
        Thread.sleep(100);
        process.toHandle().destroy();
        Thread.sleep(400);
        process.toHandle().destroyForcibly();
    }

    /** What was on stdout besides replies. */
    public List<String> otherLines() {
        return otherLines;
    }

    /** Ends the server, and returns all of its stderr. */
    public String finish() {
        close();
        return stderr.join();
    }

    @Override
    public void close() {
        try {
            process.getOutputStream().close();
            assertThat(process.waitFor(30, TimeUnit.SECONDS))
                    .as("the server ends with its stdin")
                    .isTrue();
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        } finally {
            process.toHandle().destroyForcibly();
        }
    }
}
