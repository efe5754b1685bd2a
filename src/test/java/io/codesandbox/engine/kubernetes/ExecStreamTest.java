package io.codesandbox.engine.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.Background;
import io.fabric8.kubernetes.client.http.WebSocket;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExecStreamTest {
    private final Socket socket = new Socket();
    private final ExecStream stream = new ExecStream(() -> new IOException("the reason"));

    private static final class Socket implements WebSocket {
        final List<ByteBuffer> sent = new CopyOnWriteArrayList<>();
        volatile long pending;
        volatile boolean stalls;
        int requests;

        @Override
        public boolean send(ByteBuffer message) {
            assertThat(pending).as("a send while another is pending").isZero();
            pending = stalls ? message.remaining() : 0;
            return sent.add(message);
        }

        @Override
        public boolean sendClose(int code, String reason) {
            return true;
        }

        @Override
        public long queueSize() {
            return pending;
        }

        @Override
        public void request() {
            requests++;
        }
    }

    @BeforeEach
    void open() {
        stream.onOpen(socket);
    }

    private void receive(int channel, String text) {
        stream.onMessage(socket, UTF_8.encode((char) channel + text));
    }

    @Test
    void onlyStdoutIsReadAndMoreIsAskedForOnceItHasBeen() throws IOException {
        receive(2, "noise");
        receive(1, "ab");
        assertThat(stream.from().read()).isEqualTo('a');
        assertThat(socket.requests).isEqualTo(1);

        stream.onClose(socket, 1000, "");

        assertThat(stream.from().read()).isEqualTo('b');
        assertThatThrownBy(() -> stream.from().read()).hasMessage("the reason");
        assertThatThrownBy(() -> stream.to().write(1)).hasMessage("the reason");
    }

    @Test
    void stderrIsKeptForTheLogOnlyUntilAProgramCouldBeBehindIt() {
        receive(2, "early ");
        receive(1, "a");
        receive(2, "late ");
        receive(3, "x".repeat(9999));

        assertThat(stream.diagnostics()).startsWith("early x").hasSize(500);
    }

    @Test
    void aWriteWaitsForThePendingOneAndClosingWakesIt() {
        socket.stalls = true;
        var write = Background.inBackground(() -> {
            stream.to().write(new byte[200_000]);
            return true;
        });
        await().until(() -> socket.sent.size() == 1);
        socket.pending = 0;
        await().until(() -> socket.sent.size() == 2);

        stream.close();

        assertThatThrownBy(write::join).hasRootCauseInstanceOf(EOFException.class);
        assertThat(socket.sent).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"status":"Success"}                            | true
            {"status":"Failure","reason":"NonZeroExitCode"} | true
            {"status":"Failure","reason":"InternalError"}   | false
            """)
    void onlyTheCommandsOwnExitProvesTheEnd(String status, boolean proven) {
        stream.close();
        receive(3, status);

        assertThat(socket.sent).containsExactly(ByteBuffer.wrap(new byte[] {-1, 0}));
        assertThat(stream.awaitExit()).isEqualTo(proven);
    }
}
