package io.codesandbox.mcp.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.codesandbox.support.AwakeClock;
import io.codesandbox.support.Json;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * MCP over stdin and stdout, for both kinds of protocol. The SDK has a transport for each kind, and only one can own
 * stdin. docs/calls.md lists what else they lack.
 */
public final class StdioTransport {
    private static final Logger log = LoggerFactory.getLogger(StdioTransport.class);
    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

    /** The process's own streams, taken before anything else can print to them. */
    public record Streams(InputStream in, OutputStream out) {}

    private final InputStream in;

    private final int maxRequestBytes;

    private final CountDownLatch clientGone = new CountDownLatch(1);
    private final Outbox outbox;
    private volatile @Nullable MessageHandler handler;

    public StdioTransport(Streams streams, int maxRequestBytes) {
        this.in = streams.in();

        this.maxRequestBytes = maxRequestBytes;
        this.outbox = new Outbox(streams.out());
    }

    public Outbox outbox() {
        return outbox;
    }

    /** Must come before {@link #serve}. */
    public void deliverTo(MessageHandler receiver) {
        handler = receiver;
    }

    /** Returns when the client has gone: it has closed a stream, stopped reading, or died. */
    public void serve(BooleanSupplier parentGone) throws InterruptedException {
        Threads.start("stdout", () -> {
            outbox.pump();
            stop("stdout is closed");
        });
        Threads.start("stdin", this::readAll);
        while (!clientGone.await(1, TimeUnit.SECONDS)) {
            if (parentGone.getAsBoolean()) {
                stop("the process that started the server has ended");
            } else if (outbox.stalledAfterAnotherSecond()) {
                stop("the client has stopped reading");
            }
        }
    }

    /** The client may have stopped reading stderr as well, so the log is not waited for long. */
    private void stop(String reason) {
        Threads.join(Threads.start("stop", () -> log.warn("Stopping, because {}.", reason)), Duration.ofMillis(200));
        clientGone.countDown();
    }

    /** Gives the calls under way that long to be answered and audited. */
    public void drain(Duration limit) {
        long end = AwakeClock.nanoTime() + limit.toNanos();
        requireNonNull(handler).awaitIdle(limit);
        outbox.awaitWritten(Duration.ofNanos(end - AwakeClock.nanoTime()));
    }

    private void readAll() {
        try {
            LineReader lines = new LineReader(in);
            while (lines.next()) {
                try {
                    readOne(lines, requireNonNull(handler));
                } catch (RuntimeException e) {
                    log.error("A message could not be handled", e);
                }
                outbox.awaitUncrowded();
            }
        } catch (IOException e) {
            stop("stdin cannot be read");
        } finally {
            clientGone.countDown();
        }
    }

    private void readOne(LineReader lines, MessageHandler receiver) throws IOException {
        byte[] line = lines.readNBytes(maxRequestBytes + 1);
        if (line.length > maxRequestBytes) {
            JsonNode envelope = EnvelopeExtractor.envelope(new SequenceInputStream(content(line), lines));
            receiver.refuse(
                    envelope,
                    ErrorCodes.INVALID_REQUEST,
                    "The request is over " + Sizes.words(maxRequestBytes) + " as JSON. Split it into smaller calls.");
            return;
        }
        JsonNode message;
        try {
            // Decoded here, since Jackson would guess at other encodings and let some malformed UTF-8 through.
            message = Json.WIRE.readTree(new InputStreamReader(content(line), UTF_8.newDecoder()));
        } catch (JacksonException e) {
            receiver.refuse(
                    EnvelopeExtractor.envelope(content(line)),
                    ErrorCodes.PARSE_ERROR,
                    "The line is not JSON in UTF-8, or it is nested too deeply or has too many values.");
            return;
        }
        if (!message.isMissingNode()) {
            receiver.route(message, line.length);
        }
    }

    private static InputStream content(byte[] line) {
        int start = Arrays.mismatch(line, BYTE_ORDER_MARK);
        int skipped = start < 0 || start == BYTE_ORDER_MARK.length ? BYTE_ORDER_MARK.length : 0;
        return new ByteArrayInputStream(line, skipped, line.length - skipped);
    }
}
