package io.codesandbox.supervisor;

import io.codesandbox.supervisor.SupervisorException.Fault;
import io.codesandbox.support.Sizes;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Frames over a pair of streams. A deadline is kept by closing the connection, which wakes any blocked call. */
final class Channel {
    private static final Logger log = LoggerFactory.getLogger(Channel.class);
    private static final int CHUNK_SIZE = 64 * Sizes.KIB;

    private final DataInputStream in;
    private final OutputStream out;
    private final Closeable connection;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean overdue;

    Channel(InputStream in, OutputStream out, Closeable connection) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
        this.connection = connection;
    }

    /** Runs one request and its replies. One that breaks off leaves the stream out of step, so it closes the channel. */
    <T> T exchange(Duration limit, Supplier<T> conversation) {
        Alarm deadline = Alarm.after(limit, this::expire);
        try {
            return conversation.get();
        } catch (SupervisorException e) {
            log.debug("The exchange with the supervisor broke off: {}", e.getMessage());
            close();
            throw e;
        } finally {
            deadline.cancel();
        }
    }

    /** Sends a request that has no reply. */
    void tell(Duration limit, Request request) {
        exchange(limit, () -> {
            send(request);
            return true;
        });
    }

    /** Sends the bytes in as many requests as they need. The limit is for each. */
    void tellInChunks(Duration limit, Supplier<Request> header, ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            tell(limit, header.get().bytes(bytes, CHUNK_SIZE));
        }
    }

    /** Sends a request that has one reply. */
    <T> T ask(Duration limit, Request request, Function<Reply, T> decoder) {
        return exchange(limit, () -> {
            send(request);
            Reply reply = receive().expect(Reply.OK);
            return reply.end(decoder.apply(reply));
        });
    }

    synchronized void send(Request request) {
        try {
            requireOpen();
            if (!request.isPartOfTransfer()) {
                log.debug("Supervisor request {}", request.name());
            }
            request.writeTo(out);
            out.flush();
        } catch (IOException e) {
            throw broken(e);
        }
    }

    Reply receive() {
        try {
            requireOpen();
            Reply reply = Reply.read(in);
            if (reply.is(Reply.OK)) {
                log.debug("Supervisor answered");
            }
            return reply;
        } catch (IOException e) {
            throw broken(e);
        }
    }

    void close() {
        if (!closed.getAndSet(true)) {
            try {
                connection.close();
            } catch (IOException ignored) {
                // The container is removed through the engine as well.
            }
        }
    }

    private void expire() {
        overdue = true;
        close();
    }

    private void requireOpen() throws IOException {
        if (closed.get()) {
            throw new EOFException("the connection is closed");
        }
    }

    private SupervisorException broken(IOException cause) {
        return overdue
                ? new SupervisorException(Fault.SILENT, "the supervisor did not answer in time", null)
                : new SupervisorException(Fault.GONE, "the supervisor's stream ended", cause);
    }
}
