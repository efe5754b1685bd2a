package io.codesandbox.engine.docker.api;

import io.codesandbox.support.BulkInputStream;
import io.codesandbox.support.BulkOutputStream;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/**
 * A bounded pipe from the server's writes to the stream that docker-java copies to the container. The JDK's piped
 * streams poll once a second and fail when a writing thread ends.
 */
final class StdinPipe extends BulkInputStream {
    private static final int CAPACITY = 256 * Sizes.KIB;

    private final Deque<ByteBuffer> chunks = new ArrayDeque<>();
    private int size;
    private boolean closed;

    OutputStream writingEnd() {
        return new BulkOutputStream() {

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                put(ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length)));
            }
        };
    }

    private synchronized void put(ByteBuffer chunk) throws IOException {
        awaitOrClose(() -> size < CAPACITY);
        if (closed) {
            throw new IOException("the connection is closed");
        }
        if (chunk.hasRemaining()) {
            chunks.add(chunk);
            size += chunk.remaining();
            notifyAll();
        }
    }

    @Override
    public synchronized int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        // docker-java's copying thread dies when the container has gone, and tells nobody.
        Thread.currentThread().setUncaughtExceptionHandler((reader, failure) -> close());
        awaitOrClose(() -> size > 0);
        if (closed) {
            return -1;
        }
        ByteBuffer chunk = chunks.getFirst();
        int count = Math.min(length, chunk.remaining());
        chunk.get(bytes, offset, count);
        size -= count;
        if (!chunk.hasRemaining()) {
            chunks.removeFirst();
            notifyAll();
        }
        return count;
    }

    /** The caller's deadline bounds this wait, by closing the pipe. */
    private void awaitOrClose(BooleanSupplier condition) throws IOException {
        try {
            while (!closed && !condition.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        chunks.clear();
        notifyAll();
    }
}
