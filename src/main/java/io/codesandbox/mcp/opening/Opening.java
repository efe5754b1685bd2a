package io.codesandbox.mcp.opening;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the process's streams and the transport. It answers requests from the kept replies until one comes
 * that it cannot, and leaves that one and all after it for the transport, which is then told of the handshake.
 */
public final class Opening {
    private static final int MAX_LINE_BYTES = 64 * Sizes.KIB;
    private static final int MAX_MESSAGES = 8;
    private static final Duration LONGEST_HEAD_START = Duration.ofMillis(150);

    private final InputStream in;
    private final OutputStream out;
    private final CountDownLatch listed = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile @Nullable String agreedRevision;
    private volatile boolean clientAsksUser;

    private Opening(InputStream in, OutputStream out) {
        this.in = new BufferedInputStream(in);
        this.out = out;
    }

    public static Opening start(InputStream in, OutputStream out, KeptReplies kept) {
        Opening opening = new Opening(in, out);
        // Threads.start would bring in the logger, which takes a third of the time to the first reply.
        Threads.named("opening").newThread(() -> opening.answerFrom(kept)).start();
        return opening;
    }

    /** The real server first meets a handshake along with the first call. Loading its code now makes that call quicker. */
    public static void rehearse(
            List<String> handshakeRevisions, String statelessRevision, UnaryOperator<String> server) {
        OpeningRequest.allByReplyName(handshakeRevisions.subList(0, 1), statelessRevision)
                .forEach((name, request) -> {
                    if (!name.startsWith(OpeningRequest.TOOLS_LIST)) {
                        var unused = server.apply(request);
                    }
                });
    }

    /** Lets a client that is quick have its tool list before Spring takes the cores. */
    public void awaitToolList() throws InterruptedException {
        listed.await(LONGEST_HEAD_START.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void answerFrom(KeptReplies kept) {
        try {
            Map<String, String> results = kept.read();
            if (results.isEmpty()) {
                listed.countDown();
            }
            for (int count = 0; count < MAX_MESSAGES; count++) {
                in.mark(MAX_LINE_BYTES + 1);
                Optional<OpeningRequest> request = OpeningRequest.parse(readLine());
                if (request.isEmpty() || !answer(request.get(), results)) {
                    in.reset();
                    break;
                }
            }
        } catch (IOException e) {
            // The transport meets the same failure, and ends the server.
        } finally {
            listed.countDown();
            ended.countDown();
        }
    }

    /** Empty for a line that is too long or has no end. */
    private byte[] readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0 || line.size() == MAX_LINE_BYTES - 1) {
                return new byte[0];
            }
            line.write(next);
        }
        return line.toByteArray();
    }

    /** Returns false for one that the real server must see. */
    private boolean answer(OpeningRequest request, Map<String, String> results) throws IOException {
        String id = request.id();
        if (id == null) {
            return request.method().equals("notifications/initialized");
        }
        String result = results.get(request.replyName(agreedRevision));
        if (result == null) {
            return false;
        }
        clientAsksUser |= request.declaresElicitation();
        agreedRevision = request.proposedRevision().orElse(agreedRevision);
        out.write(String.join("", "{\"jsonrpc\":\"2.0\",\"id\":", id, ",\"result\":", result, "}\n")
                .getBytes(UTF_8));
        out.flush();
        if (request.method().equals(OpeningRequest.TOOLS_LIST)) {
            listed.countDown();
        }
        return true;
    }

    /** For the transport: the client's remaining lines, after an initialize like the one that was answered here. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes its streams lazily only from an Enumeration
    public InputStream remainingInput() {
        return new SequenceInputStream(new Enumeration<InputStream>() {
            private int given;

            @Override
            public boolean hasMoreElements() {
                return given < 3;
            }

            /** The first is empty, since the constructor asks for it and must not wait. */
            @Override
            public InputStream nextElement() {
                return switch (given++) {
                    case 0 -> InputStream.nullInputStream();
                    case 1 -> repeatedHandshake();
                    default -> in;
                };
            }
        });
    }

    /** The wait is the transport's wait for a request, and ends as that does. */
    private InputStream repeatedHandshake() {
        try {
            ended.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        String revision = agreedRevision;
        return new ByteArrayInputStream(
                revision == null
                        ? new byte[0]
                        : (OpeningRequest.initialize(revision, clientAsksUser) + "\n").getBytes(UTF_8));
    }

    /** For the transport. Its answer to the repeated handshake comes first, and is dropped. */
    public OutputStream remainingOutput() {
        return new FilterOutputStream(out) {
            private boolean firstLineOver;

            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                int start = offset;
                while (agreedRevision != null && !firstLineOver && start < offset + length) {
                    firstLineOver = bytes[start++] == '\n';
                }
                out.write(bytes, start, offset + length - start);
            }
        };
    }
}
