package io.codesandbox.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.codesandbox.model.Causes;
import io.codesandbox.model.Sizes;
import io.codesandbox.model.Threads;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransport;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * MCP over stdin and stdout. The SDK's own stdio transport goes deaf after an untidy line, loses replies in a burst,
 * ignores cancellation and outlives its stdin.
 */
public final class StdioTransport implements McpServerTransportProvider {
    private static final Logger log = LoggerFactory.getLogger(StdioTransport.class);

    /** The process's own streams, taken before anything else can print to them. */
    public record Streams(InputStream in, OutputStream out) {}

    private final InputStream in;
    private final Catalog catalog;
    private final int maxRequestBytes;
    private final Lanes lanes = new Lanes();
    private final CountDownLatch clientGone = new CountDownLatch(1);
    private final Outbox outbox;
    private volatile @Nullable Router router;

    StdioTransport(Streams streams, Catalog catalog, int maxRequestBytes) {
        this.in = streams.in();
        this.catalog = catalog;
        this.maxRequestBytes = maxRequestBytes;
        this.outbox = new Outbox(streams.out(), clientGone::countDown);
    }

    @Override
    public void setSessionFactory(McpServerSession.Factory factory) {
        router = new Router(factory.create(new Replying()), catalog, lanes, outbox);
    }

    /** Returns when the client has gone. */
    public void serve() throws InterruptedException {
        Threads.start("stdout", outbox::pump);
        Threads.start("stdin", this::readAll);
        clientGone.await();
    }

    /** Gives the calls under way that long to be answered and audited. */
    public void drain(Duration limit) {
        long end = System.nanoTime() + limit.toNanos();
        lanes.awaitIdle(limit);
        outbox.awaitWritten(Duration.ofNanos(end - System.nanoTime()));
    }

    private void readAll() {
        try {
            Lines lines = new Lines(in);
            while (lines.next()) {
                try {
                    readOne(lines, requireNonNull(router));
                } catch (RuntimeException e) {
                    log.error("A message could not be handled: {}", Causes.locate(e));
                }
            }
        } catch (IOException e) {
            log.warn("Stopping, because stdin cannot be read.");
        } finally {
            clientGone.countDown();
        }
    }

    private void readOne(Lines lines, Router router) throws IOException {
        byte[] line = lines.readNBytes(maxRequestBytes + 1);
        if (line.length > maxRequestBytes) {
            JsonNode envelope = Salvage.envelope(new SequenceInputStream(new ByteArrayInputStream(line), lines));
            router.refuse(
                    envelope,
                    ErrorCodes.INVALID_REQUEST,
                    "The request is over " + Sizes.words(maxRequestBytes) + " as JSON. Split it into smaller calls.");
            return;
        }
        JsonNode message;
        try {
            // Decoded first, since Jackson would guess at other encodings and let some malformed UTF-8 through.
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(line)).toString();
            message = Json.WIRE.readTree(text.startsWith("\uFEFF") ? text.substring(1) : text);
        } catch (JacksonException | CharacterCodingException e) {
            router.refuse(
                    Salvage.envelope(new ByteArrayInputStream(line)),
                    ErrorCodes.PARSE_ERROR,
                    "The line is not JSON in UTF-8, or it is nested too deeply or has too many values.");
            return;
        }
        if (!message.isMissingNode()) {
            router.route(message, line.length);
        }
    }

    @Override
    public Mono<Void> notifyClients(String method, Object params) {
        return Mono.fromRunnable(() -> outbox.send(new McpSchema.JSONRPCNotification(method, params)));
    }

    @Override
    public Mono<Void> closeGracefully() {
        return Mono.empty();
    }

    /** The SDK session's way out. */
    private final class Replying implements McpServerTransport {
        @Override
        public Mono<Void> sendMessage(McpSchema.JSONRPCMessage message) {
            return Mono.fromRunnable(() -> {
                if (!(message instanceof McpSchema.JSONRPCResponse reply)
                        || requireNonNull(router).settle(reply.id())) {
                    outbox.send(withoutLogging(message));
                }
            });
        }

        /** The SDK always advertises logging, and this server sends no log messages. */
        private Object withoutLogging(McpSchema.JSONRPCMessage message) {
            if (!(message instanceof McpSchema.JSONRPCResponse reply
                    && reply.result() instanceof McpSchema.InitializeResult)) {
                return message;
            }
            ObjectNode tree = Json.WIRE.valueToTree(message);
            tree.withObject("/result/capabilities").remove("logging");
            return tree;
        }

        @Override
        public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
            return Json.WIRE.convertValue(data, Json.WIRE.constructType(type.getType()));
        }

        @Override
        public Mono<Void> closeGracefully() {
            return Mono.empty();
        }
    }
}
