package io.codesandbox.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Threads;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.TestEngine;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.URLEncoder;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * A unix socket in front of the Docker daemon, which can stop, hang, and hold or refuse one kind of request. It relies on
 * the server making one request per connection. Listings show only the containers made through it, so that the sweep of
 * one test cannot clean up after another.
 */
final class DaemonProxy implements Closeable {
    private static final Pattern NAME = Pattern.compile("[?&]name=([\\w-]+)");

    /** The requests that a fault can be tied to, in the order of a container's life. */
    enum Step {
        CREATE("POST \\S*/containers/create"),
        INSPECT("GET \\S*/containers/\\S+/json"),
        ATTACH("POST \\S*/attach"),
        START("POST \\S*/start"),
        REMOVE("DELETE "),
        LIST("GET \\S*/containers/json"),
        OTHER("");

        private final Pattern request;

        Step(String request) {
            this.request = Pattern.compile(request);
        }

        static Step of(String head) {
            return Arrays.stream(values())
                    .filter(step -> step.request.matcher(head).lookingAt())
                    .findFirst()
                    .orElseThrow();
        }
    }

    /** A request or an answer that is kept back. */
    static final class Hold {
        private final CompletableFuture<Boolean> reached = new CompletableFuture<>();
        private final CompletableFuture<Boolean> released = new CompletableFuture<>();

        void awaitReached() {
            reached.orTimeout(90, TimeUnit.SECONDS).join();
        }

        /** Lets it go on, even if its sender has left. */
        void release() {
            released.complete(true);
        }
    }

    private final Path daemon;
    private final Path socket;
    private final List<String> names = new CopyOnWriteArrayList<>();
    private final Set<SocketChannel> connections = ConcurrentHashMap.newKeySet();
    private final Map<Step, Hold> heldRequests = new ConcurrentHashMap<>();
    private final Map<Step, Hold> heldAnswers = new ConcurrentHashMap<>();
    private final List<Hold> holds = new CopyOnWriteArrayList<>();
    private final Set<Step> refused = ConcurrentHashMap.newKeySet();
    private volatile CompletableFuture<Boolean> awake = CompletableFuture.completedFuture(true);
    private ServerSocketChannel listener;

    DaemonProxy() {
        String host = TestEngine.DOCKER
                .cli("context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
                .strip();
        assertThat(host).as("the daemon's address").startsWith("unix://");
        daemon = Path.of(host.substring("unix://".length()));
        try {
            socket = Files.createTempDirectory("proxy").resolve("docker.sock"); // a socket's path must be short
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start();
    }

    String address() {
        return "unix://" + socket;
    }

    void start() {
        try {
            ServerSocketChannel opened =
                    ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
            listener = opened;
            Threads.start("proxy", () -> accept(opened));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes the socket's place, and returns the new address. */
    String moveToLoopback() throws IOException {
        stop();
        ServerSocketChannel opened =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        listener = opened;
        Threads.start("proxy", () -> accept(opened));
        return "tcp://127.0.0.1:" + opened.socket().getLocalPort();
    }

    /** The socket goes, and every connection breaks, which ends the attached containers. */
    void stop() {
        try {
            listener.close();
            Files.deleteIfExists(socket);
            for (SocketChannel connection : connections) {
                connection.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Connections are still accepted, but no byte moves. */
    void hang() {
        awake = new CompletableFuture<>();
    }

    void resume() {
        awake.complete(true);
    }

    /** Keeps the next such request from the daemon. */
    Hold holdRequest(Step step) {
        return hold(heldRequests, step);
    }

    /** Lets the daemon carry out the next such request, and keeps its answer from the server. */
    Hold holdAnswer(Step step) {
        return hold(heldAnswers, step);
    }

    private Hold hold(Map<Step, Hold> held, Step step) {
        Hold hold = new Hold();
        holds.add(hold);
        held.put(step, hold);
        return hold;
    }

    /** Answers these requests, and no others, with an internal error. */
    void refuseOnly(Step... steps) {
        refused.clear();
        refused.addAll(List.of(steps));
    }

    /** The name in the last request to create a container. */
    String newest() {
        return names.get(names.size() - 1);
    }

    /** The states of the containers that were made through this proxy and still exist, as the daemon's own client sees them. */
    List<String> states() {
        return TestEngine.DOCKER
                .cli("ps", "-a", "--format", "{{.Names}} {{.State}}")
                .lines()
                .map(line -> line.split(" ", 2))
                .filter(fields -> names.contains(fields[0]))
                .map(fields -> fields[1])
                .toList();
    }

    private void accept(ServerSocketChannel from) {
        try {
            while (true) {
                SocketChannel client = from.accept();
                connections.add(client);
                Threads.start("proxy", () -> serve(client));
            }
        } catch (IOException stopped) {
            // The listener was closed.
        }
    }

    private void serve(SocketChannel client) {
        try (client;
                SocketChannel upstream = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            String head = readHead(client);
            Step step = Step.of(head);
            Matcher name = NAME.matcher(head);
            if (step == Step.CREATE && name.find()) {
                names.add(name.group(1));
            }
            pass(heldRequests.remove(step));
            if (refused.contains(step)) {
                client.write(UTF_8.encode("HTTP/1.1 500 No\r\nContent-Length: 12\r\n\r\ndaemon-words"));
                return;
            }
            upstream.connect(UnixDomainSocketAddress.of(daemon));
            upstream.write(ISO_8859_1.encode(step == Step.LIST ? onlyOurs(head) : head));
            Threads.start("proxy", () -> forward(client, upstream, step));
            String answer = readHead(upstream);
            pass(heldAnswers.remove(step));
            client.write(ISO_8859_1.encode(answer));
            copy(upstream, client);
        } catch (IOException ended) {
            // Either side has gone, and the other is closed with it.
        } finally {
            connections.remove(client);
        }
    }

    /** The daemon finishes any other request whether or not its sender waits for the answer. */
    private void forward(SocketChannel client, SocketChannel upstream, Step step) {
        try (Closeable detach = step == Step.ATTACH ? upstream : () -> {}) {
            copy(client, upstream);
        } catch (IOException ended) {
            // As above.
        }
    }

    private void pass(Hold hold) throws IOException {
        if (hold != null) {
            hold.reached.complete(true);
            if (!hold.released.join()) {
                throw new EOFException();
            }
        }
        awake.join();
    }

    private void copy(SocketChannel from, SocketChannel to) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
        while (true) {
            int count = from.read(buffer.clear());
            awake.join();
            if (count < 0) {
                return;
            }
            to.write(buffer.flip());
        }
    }

    private static String readHead(SocketChannel from) throws IOException {
        StringBuilder head = new StringBuilder();
        ByteBuffer one = ByteBuffer.allocate(1);
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            if (from.read(one.clear()) < 0) {
                throw new EOFException();
            }
            head.append((char) (one.get(0) & 0xff));
        }
        return head.toString();
    }

    /** Adds a name filter to the JSON object of the server's own filters. */
    private String onlyOurs(String head) {
        String filter = JsonMapper.shared()
                .writeValueAsString(Stream.concat(Stream.of("^no-such-name$"), names.stream())
                        .toList());
        assertThat(head).contains("filters=%7B");
        return head.replace("filters=%7B", "filters=%7B" + URLEncoder.encode("\"name\":" + filter + ",", UTF_8));
    }

    /** Also removes what a failed test has left. */
    @Override
    public void close() throws IOException {
        stop();
        holds.forEach(hold -> hold.released.complete(false));
        resume();
        Files.delete(socket.getParent());
        if (!states().isEmpty()) {
            names.forEach(name -> Command.run("docker", "rm", "--force", name));
        }
    }
}
