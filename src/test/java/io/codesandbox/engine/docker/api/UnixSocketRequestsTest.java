package io.codesandbox.engine.docker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.codesandbox.engine.Deadline;
import io.codesandbox.engine.docker.MockEngine;
import io.codesandbox.model.Background;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnixSocketRequestsTest {
    @TempDir
    Path folder;

    @Test
    void aGetGivesTheBodyUpToItsLimitOrFailsWithTheStatus() throws IOException {
        try (MockEngine engine = new MockEngine(socket())) {
            engine.answers.put("/a", "ü".repeat(50_000));

            assertThat(get("/a", 200_000)).isEqualTo("ü".repeat(50_000));
            assertThat(get("/a", 4)).isEqualTo("üü");
            Throwable absent = catchThrowable(() -> get("/b", 100));
            assertThat(EngineApi.status(absent)).isEqualTo(404);
            assertThat(absent).hasMessageContaining("the daemon's own words");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/images/a b/json", "/images/a\r\nHost: b/json", "/images/ü/json"})
    void aNameThatWouldChangeTheRequestIsNotSent(String path) throws IOException {
        try (MockEngine engine = new MockEngine(socket())) {
            assertThat(EngineApi.status(catchThrowable(() -> get(path, 100)))).isEqualTo(400);
            assertThat(engine.requests).isEmpty();
        }
    }

    @Test
    void aGetFromASilentEngineEndsAtItsDeadlineAndHangsUp() throws IOException {
        try (ServerSocketChannel engine = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            engine.bind(UnixDomainSocketAddress.of(socket()));

            assertThatThrownBy(() -> Deadline.within(Duration.ofSeconds(1), () -> get("/version", 100)))
                    .isInstanceOf(TimeoutException.class);

            var heard = Background.inBackground(() -> {
                try (SocketChannel client = engine.accept()) {
                    return new String(Channels.newInputStream(client).readAllBytes(), UTF_8);
                }
            });
            assertThat(heard).succeedsWithin(Background.HANG).asString().startsWith("GET /version HTTP/1.0\r\n");
        }
    }

    private Path socket() {
        return folder.resolve("s");
    }

    private String get(String path, int mostBytes) throws IOException {
        return new String(UnixSocketRequests.get(socket().toString(), path, mostBytes), UTF_8);
    }
}
