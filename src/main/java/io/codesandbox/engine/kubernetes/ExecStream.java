package io.codesandbox.engine.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.codesandbox.support.BulkInputStream;
import io.codesandbox.support.BulkOutputStream;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import io.fabric8.kubernetes.client.http.WebSocket;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The streams of an exec, over a WebSocket whose messages each begin with a channel's number. fabric8's own exec
 * cannot close stdin alone, and sends while an earlier send is pending, which the JDK answers by dropping the data.
 */
final class ExecStream implements WebSocket.Listener, Closeable {
    static final String PROTOCOL = "v5.channel.k8s.io";

    private static final byte STDIN = 0;
    private static final byte STDOUT = 1;
    private static final byte STDERR = 2;
    private static final byte STATUS = 3;
    private static final byte CLOSE = (byte) 255;
    private static final int MAX_MESSAGE = 64 * Sizes.KIB;
    private static final int MAX_DIAGNOSTICS = 500;
    private static final long PAUSE_NANOS = 100_000;

    /** How long the supervisor has to end, once its stdin is closed. */
    static final Duration EXIT_WAIT = Duration.ofSeconds(2);

    private final Supplier<IOException> explainEnd;
    private @Nullable WebSocket socket;
    private ByteBuffer unread = ByteBuffer.allocate(0);
    private boolean closed;
    private boolean over;
    private boolean exited;
    private boolean supervisorHasAnswered;
    private String diagnostics = "";

    /** {@code explainEnd}: finds out why the Pod closed the stream. It may wait a moment. */
    ExecStream(Supplier<IOException> explainEnd) {
        this.explainEnd = explainEnd;
    }

    InputStream from() {
        return new BulkInputStream() {

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = length == 0 ? 0 : take(bytes, offset, length);
                if (count < 0) {
                    throw explainEnd.get();
                }
                return count;
            }

            /** Drops the WebSocket at once. Closing the ExecStream instead waits for the supervisor's exit. */
            @Override
            public void close() {
                hangUp();
            }
        };
    }

    OutputStream to() {
        return new BulkOutputStream() {

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int sent = 0; sent < length; sent += MAX_MESSAGE) {
                    int count = Math.min(MAX_MESSAGE, length - sent);
                    send(ByteBuffer.allocate(1 + count)
                            .put(STDIN)
                            .put(bytes, offset + sent, count)
                            .flip());
                }
            }
        };
    }

    /**
     * Reads stdout, and returns -1 once the Pod has closed the stream. The waits here and in {@link #send} have no
     * limit of their own: the caller closes the stream when its deadline passes.
     */
    private synchronized int take(byte[] bytes, int offset, int length) throws IOException {
        try {
            while (!closed && !over && !unread.hasRemaining()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
        requireOpen();
        if (!unread.hasRemaining()) {
            return -1;
        }
        int count = Math.min(length, unread.remaining());
        unread.get(bytes, offset, count);
        if (!unread.hasRemaining()) {
            requireNonNull(socket).request();
        }
        return count;
    }

    private void send(ByteBuffer message) throws IOException {
        while (true) {
            synchronized (this) {
                requireOpen();
                WebSocket open = requireNonNull(socket);
                if (over) {
                    break;
                }
                if (open.queueSize() == 0) {
                    if (open.send(message)) {
                        return;
                    }
                    break;
                }
            }
            LockSupport.parkNanos(PAUSE_NANOS); // fabric8's WebSocket has no callback for a finished send
        }
        throw explainEnd.get();
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new EOFException("the connection is closed");
        }
    }

    private void remember(String more) {
        diagnostics =
                (diagnostics + more).substring(0, Math.min(MAX_DIAGNOSTICS, diagnostics.length() + more.length()));
    }

    /** For the log: what the supervisor said as it failed to start, and the cluster's last status. */
    synchronized String diagnostics() {
        return diagnostics;
    }

    /** Whether output is waiting, or the stream has ended, before the time is up. */
    synchronized boolean awaitOutput(Duration limit) {
        return Threads.await(this, () -> over || closed || unread.hasRemaining(), limit);
    }

    /** Whether the command was seen to exit, which the relay does only when the supervisor has. */
    synchronized boolean awaitExit() {
        Threads.await(this, () -> over, EXIT_WAIT);
        return exited;
    }

    /** Closes stdin, which ends the supervisor, and listens a moment longer to hear that it did. */
    @Override
    public synchronized void close() {
        WebSocket open = socket;
        if (!closed && !over && open != null) {
            if (open.queueSize() == 0) {
                open.send(ByteBuffer.wrap(new byte[] {CLOSE, STDIN}));
            }
            open.request();
            CompletableFuture.delayedExecutor(EXIT_WAIT.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::hangUp);
        }
        closed = true;
        notifyAll();
    }

    private synchronized void hangUp() {
        if (!over && socket != null) {
            socket.sendClose(1000, "");
            socket.request();
        }
        over = true;
        notifyAll();
    }

    @Override
    public synchronized void onOpen(WebSocket opened) {
        socket = opened;
        if (closed) {
            hangUp();
        }
    }

    /** The next message is asked for only when this one has been read, which bounds what is held. */
    @Override
    public synchronized void onMessage(WebSocket from, ByteBuffer message) {
        byte channel = message.hasRemaining() ? message.get() : STDIN;
        if (channel == STDOUT && message.hasRemaining() && !closed) {
            supervisorHasAnswered = true;
            unread = message;
            notifyAll();
            return;
        }
        // Only stderr from before the first reply is kept. After that it could hold a program's output.
        if (channel == STDERR && !supervisorHasAnswered) {
            remember(UTF_8.decode(message).toString());
        }
        if (channel == STATUS && message.hasRemaining()) {
            // Only these two statuses prove an exit. Any other is about the connection to the node.
            String status = UTF_8.decode(message).toString();
            exited = status.contains("\"status\":\"Success\"") || status.contains("\"reason\":\"NonZeroExitCode\"");
            remember(status);
            hangUp();
        }
        from.request();
    }

    @Override
    public void onMessage(WebSocket from, String unexpected) {
        hangUp();
    }

    @Override
    public void onClose(WebSocket from, int code, String reason) {
        hangUp();
    }

    @Override
    public void onError(WebSocket from, Throwable failure) {
        hangUp();
    }
}
