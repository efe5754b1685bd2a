package io.codesandbox.engine.docker.api;

import static io.codesandbox.model.Background.inBackground;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.codesandbox.engine.Deadline;
import io.codesandbox.model.Background;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class EngineApiTest {
    /** An interrupt does not reach a thread that reads a TCP socket. */
    @Test
    void aCallToASilentTcpEngineGivesBackItsThreadAndItsSocket() throws Exception {
        try (ServerSocket engine = new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
            engine.setSoTimeout((int) Background.HANG.toMillis());
            EngineApi api = new EngineApi(URI.create("tcp://127.0.0.1:" + engine.getLocalPort()), null);
            var answered = inBackground(() -> Deadline.within(Background.HANG, () -> api.get("/version")));
            try (Socket client = engine.accept()) {
                client.getOutputStream().write("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n7".getBytes(UTF_8));
                assertThat(answered.join().asInt()).isEqualTo(7);
                assertHangsUp(client);
            }

            CompletableFuture<Thread> worker = new CompletableFuture<>();
            assertThatThrownBy(() -> Deadline.within(Duration.ofSeconds(2), () -> {
                        worker.complete(Thread.currentThread());
                        return api.get("/version");
                    }))
                    .isInstanceOf(TimeoutException.class);
            try (Socket client = engine.accept()) {
                assertHangsUp(client);
            }
            Thread thread = worker.get(30, TimeUnit.SECONDS);
            await().atMost(Background.HANG).until(thread::getName, "idle"::equals);
        }
    }

    private static void assertHangsUp(Socket client) throws IOException {
        client.setSoTimeout((int) Background.HANG.toMillis());
        try {
            assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("GET /version");
        } catch (SocketException reset) {
            assertThat(reset).hasMessageContaining("reset");
        }
    }
}
