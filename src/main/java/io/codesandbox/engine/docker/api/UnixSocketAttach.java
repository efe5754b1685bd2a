package io.codesandbox.engine.docker.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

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

/**
 * Attaches to a container over a unix socket. docker-java's way copies stdin on another thread, a kilobyte to each system
 * call, which halves the speed of imports and forks.
 */
final class UnixSocketAttach {
    private static final int MAX_HEADER_CHARS = 8 * Sizes.KIB;
    /** The JDK copies each read and write through a native buffer of its size, which the thread then keeps. */
    private static final int MOST_AT_ONCE = 128 * Sizes.KIB;

    private UnixSocketAttach() {}

    /** An interrupt ends the wait for the engine's answer. */
    static AttachStream open(String socket, String path) throws IOException {
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        try {
            channel.setOption(StandardSocketOptions.SO_SNDBUF, Sizes.MIB);
            var stream =
                    new AttachStream(new BufferedInputStream(input(channel), MOST_AT_ONCE), output(channel), channel);
            String request = "POST " + path
                    + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\nUpgrade: tcp\r\nConnection: Upgrade\r\n\r\n";
            stream.stdin().write(request.getBytes(US_ASCII));
            String status = readHeader(stream.frames()).lines().findFirst().orElse("");
            if (!status.matches("HTTP/1\\.[01] 101\\b.*")) {
                throw new IOException("The engine answered the attach with " + status.replaceAll("[^ -~]", "?"));
            }
            return stream;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    private static String readHeader(InputStream in) throws IOException {
        StringBuilder header = new StringBuilder();
        while (header.indexOf("\r\n\r\n", header.length() - 4) < 0) {
            int next = in.read();
            if (next < 0 || header.length() == MAX_HEADER_CHARS) {
                throw new EOFException("The engine's answer to the attach has no end.");
            }
            header.append((char) next);
        }
        return header.toString();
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
