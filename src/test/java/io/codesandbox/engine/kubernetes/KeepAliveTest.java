package io.codesandbox.engine.kubernetes;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.Background;
import io.codesandbox.model.ErrorCode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeepAliveTest {
    /** The first byte of a WebSocket's ping frame. */
    private static final int PING = 0x89;

    @Test
    void anIdleExecIsPingedAsOftenAsKubectlDoes(@TempDir Path folder) throws Exception {
        try (ServerSocket api = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Cluster cluster = MockApi.clusterAt(api.getLocalPort(), folder)) {
            api.setSoTimeout((int) Background.HANG.toMillis());
            PodStart start = new PodStart(cluster, new PodWatch(cluster, "owner"), "pod", Duration.ofMinutes(1));
            var opened = Background.inBackground(
                    () -> cluster.call("exec into Pods", ErrorCode.CONTAINER_START_FAILED, start::exec));
            try (Socket stream = api.accept()) {
                stream.setSoTimeout((int) Background.HANG.toMillis());
                upgrade(stream);
                opened.join();

                assertThat(cluster.connected().getConfiguration().getWebsocketPingInterval())
                        .isEqualTo(5000);
                assertThat(stream.getInputStream().read()).isEqualTo(PING);
            }
        }
    }

    /** The server's half of the handshake in RFC 6455. */
    private static void upgrade(Socket stream) throws IOException, NoSuchAlgorithmException {
        List<String> head = new BufferedReader(new InputStreamReader(stream.getInputStream(), US_ASCII))
                .lines()
                .takeWhile(line -> !line.isEmpty())
                .toList();
        String key = head.stream()
                .filter(line -> line.startsWith("Sec-WebSocket-Key: "))
                .map(line -> line.substring(line.indexOf(' ') + 1))
                .findFirst()
                .orElseThrow();
        byte[] accept = MessageDigest.getInstance("SHA-1")
                .digest((key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").getBytes(US_ASCII));
        String answer = String.join(
                "\r\n",
                "HTTP/1.1 101 Switching Protocols",
                "Upgrade: websocket",
                "Connection: Upgrade",
                "Sec-WebSocket-Protocol: " + ExecStream.PROTOCOL,
                "Sec-WebSocket-Accept: " + Base64.getEncoder().encodeToString(accept),
                "\r\n");
        stream.getOutputStream().write(answer.getBytes(US_ASCII));
    }
}
