package io.codesandbox.sandbox.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.Utf8;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One stream of a run: its head and its tail, as far as they can be shown. */
final class CapturedOutput {
    /** A cut moves by a few bytes to fall between characters. */
    private static final int SLACK = 16;

    private final int largestBudget;
    private byte[] kept = new byte[0];
    private int length;
    /** How many bytes are missing from the middle. */
    private long dropped;
    /** How many more never came. */
    private long skipped;
    /** The start of a character whose rest has not come yet. */
    private byte[] unfinished = new byte[0];

    /** {@code largestBudget}: the most that {@link #shown} will be asked for. */
    CapturedOutput(int largestBudget) {
        this.largestBudget = largestBudget;
    }

    /** Returns the new text. */
    String add(ByteBuffer chunk) {
        byte[] bytes = Arrays.copyOf(unfinished, unfinished.length + chunk.remaining());
        chunk.get(bytes, unfinished.length, chunk.remaining());
        keep(bytes, unfinished.length, bytes.length - unfinished.length);
        int whole = Utf8.wholeLength(bytes, bytes.length);
        unfinished = Arrays.copyOfRange(bytes, whole, bytes.length);
        return new String(bytes, 0, whole, UTF_8);
    }

    /** Drops the middle whenever a third half has gathered, so that copying costs no more than receiving. */
    private void keep(byte[] bytes, int offset, int count) {
        int half = largestBudget / 2 + SLACK;
        if (length + count > kept.length) {
            kept = Arrays.copyOf(kept, Math.max(length + count, Math.min(2 * kept.length, 3 * half + count)));
        }
        System.arraycopy(bytes, offset, kept, length, count);
        length += count;
        if (length > 3 * half) {
            System.arraycopy(kept, length - half, kept, half, half);
            dropped += length - 2 * half;
            length = 2 * half;
        }
    }

    /** Notes that the supervisor dropped bytes here. It does so once, and sends more than half a budget on either side. */
    void skip(long count) {
        skipped += count;
        unfinished = new byte[0];
    }

    long size() {
        return length + dropped + skipped;
    }

    /** At most that many bytes: the head and the tail, with a marker for the gap. {@code capped}: more was printed than kept. */
    String shown(int budget, boolean capped) {
        int end = capped ? length - unfinished.length : length;
        if (end <= budget && skipped == 0) {
            return new String(kept, 0, end, UTF_8);
        }
        int head = Utf8.wholeLength(kept, budget / 2);
        int tail = end - (budget - head);
        for (int moved = 0; moved < 3 && tail < end && Utf8.isContinuation(kept[tail]); moved++) {
            tail++;
        }
        return new String(kept, 0, head, UTF_8) + "\n[... " + (tail - head + dropped + skipped)
                + " bytes omitted ...]\n" + new String(kept, tail, end - tail, UTF_8);
    }
}
