package io.codesandbox.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.Utf8;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One stream of a run: all that was kept of it, and the parts that the client is shown. */
final class Printed {
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    /** The start of a character whose rest has not come yet. */
    private byte[] unfinished = new byte[0];

    /** Returns the new text. */
    String add(ByteBuffer chunk) {
        byte[] bytes = Arrays.copyOf(unfinished, unfinished.length + chunk.remaining());
        chunk.get(bytes, unfinished.length, chunk.remaining());
        kept.write(bytes, unfinished.length, bytes.length - unfinished.length);
        int whole = Utf8.wholeLength(bytes, bytes.length);
        unfinished = Arrays.copyOfRange(bytes, whole, bytes.length);
        return new String(bytes, 0, whole, UTF_8);
    }

    int size() {
        return kept.size();
    }

    /** At most that many bytes: the head and the tail, with a marker for the gap. {@code capped}: more was printed than kept. */
    String shown(int budget, boolean capped) {
        byte[] bytes = kept.toByteArray();
        int end = capped ? bytes.length - unfinished.length : bytes.length;
        if (end <= budget) {
            return new String(bytes, 0, end, UTF_8);
        }
        int head = Utf8.wholeLength(bytes, budget / 2);
        int tail = end - (budget - head);
        for (int skipped = 0; skipped < 3 && tail < end && Utf8.isContinuation(bytes[tail]); skipped++) {
            tail++;
        }
        return new String(bytes, 0, head, UTF_8) + "\n[... " + (tail - head) + " bytes omitted ...]\n"
                + new String(bytes, tail, end - tail, UTF_8);
    }
}
