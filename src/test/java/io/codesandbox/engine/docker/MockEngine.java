package io.codesandbox.engine.docker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.engine.docker.api.EngineApi;
import io.codesandbox.model.Background;
import io.codesandbox.support.Threads;
import io.codesandbox.support.Utf8;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.StandardProtocolFamily;
import java.net.URLDecoder;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Canned HTTP answers on a unix socket of its own. Any other path gets 404. */
public final class MockEngine implements Closeable {
    public final Map<String, String> answers = new ConcurrentHashMap<>();
    public final List<String> requests = new CopyOnWriteArrayList<>();
    private final Path socket;
    private final ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    private final Thread serving;

    public MockEngine(Path socket) throws IOException {
        this.socket = socket;
        server.bind(UnixDomainSocketAddress.of(socket));
        serving = Threads.start("mock-engine", this::serve);
    }

    public MockEngine asDocker() {
        answers.put("/version", "{\"Version\":\"26.1\"}");
        answers.put("/v1.41/info", EngineAnswers.DOCKER_INFO);
        return this;
    }

    public MockEngine asPodman() {
        answers.put("/version", "{\"Version\":\"4.3\",\"Components\":[{\"Name\":\"Podman Engine\"}]}");
        answers.put(EngineApi.LIBPOD + "/info", EngineAnswers.PODMAN_INFO);
        return this;
    }

    private void serve() {
        while (server.isOpen()) {
            try (SocketChannel client = server.accept()) {
                answer(client);
            } catch (IOException ignored) {
                // The client has gone, or the server was closed.
            }
        }
    }

    private String path(String requestLine) {
        String target = requestLine.split(" ", 3)[1];
        requests.add(URLDecoder.decode(target, UTF_8));
        return target.split("\\?", 2)[0];
    }

    private void answer(SocketChannel client) throws IOException {
        // A character for each byte, since Content-Length counts bytes.
        BufferedReader request = new BufferedReader(new InputStreamReader(Channels.newInputStream(client), ISO_8859_1));
        List<String> head = request.lines().takeWhile(line -> !line.isEmpty()).toList();
        for (String header : head) {
            if (header.startsWith("Content-Length: ")) {
                long unused = request.skip(Long.parseLong(header.substring("Content-Length: ".length())));
            }
        }
        String body = head.isEmpty() ? null : answers.get(path(head.get(0)));
        String content = body == null ? "the daemon's own words" : body;
        client.write(UTF_8.encode("HTTP/1.1 " + (body == null ? "404 Not Found" : "200 OK")
                + "\r\nConnection: close\r\nContent-Length: " + Utf8.size(content) + "\r\n\r\n" + content));
    }

    @Override
    public void close() throws IOException {
        server.close();
        Threads.join(serving, Background.HANG);
        Files.deleteIfExists(socket);
    }
}
