package io.codesandbox.engine.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.codesandbox.config.SettingsFixture;
import io.codesandbox.model.Background;
import io.codesandbox.support.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** An API server on loopback that keeps Leases and refuses all else. A test can make one request slow. */
final class MockApi implements AutoCloseable {
    /** A request that is carried out only once it is let go. */
    record Hold(CountDownLatch arrived, CountDownLatch gate) {
        void awaitArrival() {
            Background.waitFor(arrived);
        }

        void letGo() {
            gate.countDown();
        }
    }

    final Map<String, ObjectNode> leases = new ConcurrentHashMap<>();

    /** The method of each. */
    final List<String> requests = new CopyOnWriteArrayList<>();

    final Cluster cluster;
    private final Map<String, Hold> holds = new ConcurrentHashMap<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    MockApi(Path folder) throws IOException {
        server.setExecutor(work -> Threads.start("mock-api", work));
        server.createContext("/", this::answer);
        server.start();
        cluster = clusterAt(server.getAddress().getPort(), folder);
    }

    static Cluster clusterAt(int port, Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("config"), """
                current-context: own
                clusters: [{name: own, cluster: {server: "http://127.0.0.1:%d"}}]
                contexts: [{name: own, context: {cluster: own}}]
                """.formatted(port));
        return new Cluster(new Kubeconfig(
                SettingsFixture.of("kubernetes.kubeconfig=" + file).kubernetes()));
    }

    Hold holdNext(String method) {
        Hold hold = new Hold(new CountDownLatch(1), new CountDownLatch(1));
        holds.put(method, hold);
        return hold;
    }

    /** How many threads wait inside that class, other than to enter a monitor. */
    static long waitingIn(Class<?> type) {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getState() == Thread.State.WAITING)
                .filter(thread -> List.of(thread.getValue()).stream()
                        .anyMatch(frame -> frame.getClassName().equals(type.getName())))
                .count();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String method = exchange.getRequestMethod();
        String path = exchange.getRequestURI().getPath();
        byte[] body = exchange.getRequestBody().readAllBytes();
        requests.add(method);
        Hold hold = holds.remove(method);
        if (hold != null) {
            hold.arrived().countDown();
            Background.waitFor(hold.gate());
        }
        if (!path.contains("/leases")) {
            refuse(exchange, 403);
        } else if (method.equals("POST")) {
            create(exchange, (ObjectNode) JsonMapper.shared().readTree(body));
        } else if (path.endsWith("/leases")) {
            List<ObjectNode> all = List.copyOf(leases.values());
            if (method.equals("DELETE")) {
                leases.clear();
            }
            reply(exchange, 200, Map.of("apiVersion", "coordination.k8s.io/v1", "kind", "LeaseList", "items", all));
        } else {
            ObjectNode lease = leases.get(path.substring(path.lastIndexOf('/') + 1));
            if (lease == null) {
                refuse(exchange, 404);
            } else {
                reply(exchange, 200, lease);
            }
        }
    }

    private void create(HttpExchange exchange, ObjectNode lease) throws IOException {
        ObjectNode metadata = lease.withObjectProperty("metadata")
                .put("uid", UUID.randomUUID().toString())
                .put("creationTimestamp", "2030-01-01T00:00:00Z");
        if (leases.putIfAbsent(metadata.required("name").asString(), lease) == null) {
            reply(exchange, 201, lease);
        } else {
            refuse(exchange, 409);
        }
    }

    private static void refuse(HttpExchange exchange, int status) throws IOException {
        reply(exchange, status, Map.of("apiVersion", "v1", "kind", "Status", "code", status));
    }

    private static void reply(HttpExchange exchange, int status, Object body) throws IOException {
        byte[] json = JsonMapper.shared().writeValueAsString(body).getBytes(UTF_8);
        try (exchange) {
            exchange.sendResponseHeaders(status, json.length);
            exchange.getResponseBody().write(json);
        }
    }

    @Override
    public void close() {
        cluster.close();
        server.stop(0);
    }
}
