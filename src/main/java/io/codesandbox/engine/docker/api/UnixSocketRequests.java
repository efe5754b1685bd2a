package io.codesandbox.engine.docker.api;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.exception.DockerException;
import io.codesandbox.support.BulkInputStream;
import io.codesandbox.support.BulkOutputStream;
import io.codesandbox.support.Sizes;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The requests on a unix socket for which docker-java is too slow. An interrupt ends the wait for the engine's answer. */
final class UnixSocketRequests {
    private static final int MAX_HEADER_CHARS = 8 * Sizes.KIB;
    private static final int MAX_ERROR_BYTES = 4 * Sizes.KIB;
    private static final int SWITCHING_PROTOCOLS = 101;
    private static final Pattern TARGET = Pattern.compile("/[!-~]*");
    private static final Pattern STATUS = Pattern.compile("HTTP/1\\.[01] (\\d{3})\\b");
    /** The JDK copies each read and write through a native buffer of its size, which the thread then keeps. */
    private static final int MOST_AT_ONCE = 128 * Sizes.KIB;

    private UnixSocketRequests() {}

    /**
     * The body of a successful answer, up to that size. Each call in the project's sandbox makes such a request, and docker-java
     * takes nearly twice as long over it. In HTTP/1.0 a body comes plain, and ends with the connection.
     */
    static byte[] get(String socket, String path, int mostBytes) throws IOException {
        if (!TARGET.matcher(path).matches()) {
            throw new DockerException("The name has a character that no request can hold.", 400);
        }
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            output(channel).write(("GET " + path + " HTTP/1.0\r\nHost: localhost\r\n\r\n").getBytes(US_ASCII));
            InputStream answer = new BufferedInputStream(input(channel));
            int status = statusOf(answer);
            if (status / 100 != 2) {
                throw new DockerException(new String(answer.readNBytes(MAX_ERROR_BYTES), UTF_8), status);
            }
            return answer.readNBytes(mostBytes);
        }
    }

    /** docker-java copies stdin on another thread, a kilobyte to each system call, which halves the speed of imports and forks. */
    static AttachStream attach(String socket, String path) throws IOException {
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        try {
            channel.setOption(StandardSocketOptions.SO_SNDBUF, Sizes.MIB);
            var stream =
                    new AttachStream(new BufferedInputStream(input(channel), MOST_AT_ONCE), output(channel), channel);
            String request = "POST " + path
                    + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\nUpgrade: tcp\r\nConnection: Upgrade\r\n\r\n";
            stream.stdin().write(request.getBytes(US_ASCII));
            int status = statusOf(stream.frames());
            if (status != SWITCHING_PROTOCOLS) {
                throw new IOException("The engine answered the attach with status " + status);
            }
            return stream;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Reads an answer's header. */
    private static int statusOf(InputStream in) throws IOException {
        StringBuilder header = new StringBuilder();
        while (header.indexOf("\r\n\r\n", header.length() - 4) < 0) {
            int next = in.read();
            if (next < 0 || header.length() == MAX_HEADER_CHARS) {
                throw new EOFException("The engine's answer has no end.");
            }
            header.append((char) next);
        }
        Matcher status = STATUS.matcher(header);
        if (!status.lookingAt()) {
            throw new IOException("The engine's answer is not HTTP.");
        }
        return Integer.parseInt(status.group(1));
    }

    /** On JDK 17, the streams of {@link java.nio.channels.Channels} let no write through while a read waits. */
    private static InputStream input(SocketChannel channel) {
        return new BulkInputStream() {

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return channel.read(ByteBuffer.wrap(bytes, offset, Math.min(length, MOST_AT_ONCE)));
            }
        };
    }

    private static OutputStream output(SocketChannel channel) {
        return new BulkOutputStream() {

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; ) {
                    done += channel.write(ByteBuffer.wrap(bytes, offset + done, Math.min(length - done, MOST_AT_ONCE)));
                }
            }
        };
    }
}
