package io.codesandbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Threads;
import io.codesandbox.testing.TestEngine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A client that writes any bytes and reads only when told to. Single quotes stand for double ones. */
final class RawClient implements AutoCloseable {
    /** A session, and its container's ID. */
    record Session(String id, String container) {
        String arguments(String more) {
            return "{'session_id':'" + id + "'" + more + "}";
        }
    }

    final Process process;
    private final BufferedReader stdout;
    private final Path stderr = TestEngine.scratch().resolve("stderr");

    RawClient(ProcessBuilder launcher) throws IOException {
        process = launcher.redirectError(stderr.toFile()).start();
        stdout = process.inputReader(UTF_8);
        send("{'jsonrpc':'2.0','id':0,'method':'initialize','params':{'protocolVersion':'2025-11-25',"
                + "'capabilities':{},'clientInfo':{'name':'test','version':'1'}}}");
        receive().required("result");
    }

    static String toolCall(int id, String tool, String arguments) {
        return "{'jsonrpc':'2.0','id':" + id + ",'method':'tools/call','params':{'name':'" + tool + "','arguments':"
                + arguments + "}}";
    }

    static String outcome(JsonNode reply) {
        return reply.requiredAt("/result/structuredContent").at("/error/code").asString("ok");
    }

    void write(String text, int times) {
        byte[] bytes = text.replace('\'', '"').getBytes(UTF_8);
        try {
            for (int i = 0; i < times; i++) {
                process.getOutputStream().write(bytes);
            }
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void send(String line) {
        write(line + "\n", 1);
    }

    /** The limit only turns a hang into a failure. */
    static <T> T bounded(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Threads.start("client", task);
        try {
            return task.get(2, TimeUnit.MINUTES);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static CompletableFuture<Void> meanwhile(Runnable work) {
        return CompletableFuture.runAsync(work, task -> Threads.start("client", task));
    }

    /** Waits without a limit, for use inside {@link #bounded}. */
    JsonNode read() throws IOException {
        String line = stdout.readLine();
        if (line == null) {
            throw new AssertionError("the server has ended: " + stderr());
        }
        return JsonMapper.shared().readTree(line);
    }

    JsonNode receive() {
        return bounded(this::read);
    }

    JsonNode call(String tool, String arguments) {
        send(toolCall(1, tool, arguments));
        JsonNode reply = receive();
        assertThat(outcome(reply)).isEqualTo("ok");
        return reply.at("/result/structuredContent");
    }

    Session open() {
        Set<String> before = TestEngine.DOCKER.containers();
        String id = call("create_sandbox", "{}").get("session_id").asString();
        Set<String> added = new HashSet<>(TestEngine.DOCKER.containers());
        added.removeAll(before);
        assertThat(added).hasSize(1);
        return new Session(id, added.iterator().next());
    }

    String stderr() throws IOException {
        return Files.readString(stderr);
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroy);
        process.toHandle().destroy();
        process.onExit().orTimeout(30, TimeUnit.SECONDS).join();
    }
}
