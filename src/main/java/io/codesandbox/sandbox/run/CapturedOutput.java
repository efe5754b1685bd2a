package io.codesandbox.sandbox.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.Utf8;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One stream of a run: its head and its tail, as far as they can be shown. */
final class CapturedOutput {
    /** A cut moves by a few bytes to fall between characters. */
    private static final int SLACK = 16;

    private final int largestBudget;
    private final @Nullable OutputShaper shaper;
    /** How many bytes came, before shaping. */
    private long received;

    private byte[] kept = new byte[0];
    private int length;
    /** How many bytes are missing from the middle. */
    private long dropped;
    /** How many more never came. */
    private long skipped;
    /** How many bytes were kept or dropped before those, if any never came. */
    private long beforeSkip;
    /** The start of a character whose rest has not come yet. */
    private byte[] unfinished = new byte[0];

    /** {@code largestBudget}: the most that {@link #shown} will be asked for. */
    CapturedOutput(int largestBudget, @Nullable OutputShaper shaper) {
        this.shaper = shaper;
        this.largestBudget = largestBudget;
    }

    /** Returns the new text. */
    String add(ByteBuffer chunk) {
        byte[] bytes = Arrays.copyOf(unfinished, unfinished.length + chunk.remaining());
        chunk.get(bytes, unfinished.length, chunk.remaining());
        int count = bytes.length - unfinished.length;
        received += count;
        if (shaper == null) {
            keep(bytes, unfinished.length, count);
        } else {
            keep(shaper.add(bytes, unfinished.length, count));
        }
        int whole = Utf8.wholeLength(bytes, bytes.length);
        unfinished = Arrays.copyOfRange(bytes, whole, bytes.length);
        return new String(bytes, 0, whole, UTF_8);
    }

    private void keep(byte[] bytes) {
        keep(bytes, 0, bytes.length);
    }

    /** Takes what the shaper still holds. */
    private void settle() {
        if (shaper != null) {
            keep(shaper.finish());
        }
    }

    /** Drops the middle each time the text reaches one and a half times the budget, so that copying costs no more than receiving. */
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

    /** Notes that the supervisor dropped bytes here, which it does at most once. */
    void skip(long count) {
        settle();
        beforeSkip = length + dropped;
        skipped += count;
        unfinished = new byte[0];
    }

    /** How many bytes were printed, as far as is known here. */
    long size() {
        return received + skipped;
    }

    /** Whether {@link #shown} leaves anything out. For a stream that has ended. */
    boolean exceeds(int budget) {
        settle();
        return length + dropped > budget || skipped > 0;
    }

    /** At most that many bytes: the head and the tail, with a marker for the gap. {@code capped}: more was printed than kept. */
    String shown(int budget, boolean capped) {
        settle();
        int end = capped ? Utf8.wholeLength(kept, length) : length;
        if (end <= budget && skipped == 0) {
            return new String(kept, 0, end, UTF_8);
        }
        long longestHead = skipped == 0 ? end : Math.min(end, beforeSkip);
        long longestTail = skipped == 0 ? end : end + dropped - beforeSkip;
        int head = Utf8.wholeLength(kept, (int) Math.min(budget / 2, longestHead));
        int tailLength = (int) Math.min(Math.min(budget - head, budget / 2 + SLACK / 2), Math.max(0, longestTail));
        int tail = Math.max(head, end - tailLength);
        for (int moved = 0; moved < 3 && tail < end && Utf8.isContinuation(kept[tail]); moved++) {
            tail++;
        }
        return new String(kept, 0, head, UTF_8) + "\n[... " + (tail - head + dropped + skipped)
                + " bytes omitted ...]\n" + new String(kept, tail, end - tail, UTF_8);
    }
}
