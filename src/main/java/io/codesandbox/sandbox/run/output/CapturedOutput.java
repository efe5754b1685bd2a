package io.codesandbox.sandbox.run.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.BulkOutputStream;
import io.codesandbox.support.Utf8;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One stream of a run: its head and its tail, as far as they can be shown. */
public final class CapturedOutput {
    /** A cut moves by a few bytes to fall between characters. */
    private static final int SLACK = 16;

    /** The bytes of {@code kept} that are before {@code head}, and those from {@code tail} to {@code end}. */
    private record Cut(int head, long omitted, int tail, int end) {}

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
    /** How many bytes were kept or dropped before the first of those, and before the last. */
    private long beforeFirstSkip;

    private long beforeLastSkip;
    /** The start of a character whose rest has not come yet. */
    private byte[] unfinished = new byte[0];

    /** {@code largestBudget}: the most that {@link #shown} will be asked for. */
    CapturedOutput(int largestBudget, @Nullable OutputShaper shaper) {
        this.shaper = shaper;
        this.largestBudget = largestBudget;
    }

    /** For text that is cut like a run's output, but not shaped. */
    public CapturedOutput(int largestBudget) {
        this(largestBudget, null);
    }

    public OutputStream asStream() {
        return new BulkOutputStream() {
            @Override
            public void write(byte[] bytes, int offset, int count) {
                add(ByteBuffer.wrap(bytes, offset, count));
            }
        };
    }

    /** Returns the new text. */
    public String add(ByteBuffer chunk) {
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

    private void emptyShaper() {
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

    /** Notes that the supervisor dropped bytes here. What lies between two such places is not shown either. */
    public void skip(long count) {
        if (count == 0) {
            return;
        }
        emptyShaper();
        beforeLastSkip = length + dropped;
        if (skipped == 0) {
            beforeFirstSkip = beforeLastSkip;
        }
        skipped += count;
        unfinished = new byte[0];
    }

    /** How many bytes were printed, as far as is known here. */
    public long size() {
        return received + skipped;
    }

    /** How many bytes {@link #shown} gives if the budget allows, apart from a marker. For a stream that has ended. */
    public long shapedSize() {
        emptyShaper();
        return length + dropped;
    }

    /** Whether {@link #shown} leaves anything out. For a stream that has ended. */
    public boolean exceeds(int budget) {
        return shapedSize() > budget || skipped > 0;
    }

    /** At most that many bytes: the head and the tail, with a marker for the gap. {@code capped}: more was printed than kept. */
    public String shown(int budget, boolean capped) {
        Cut cut = cut(budget, capped);
        String head = new String(kept, 0, cut.head(), UTF_8);
        return cut.omitted() == 0
                ? head
                : head + "\n[... " + cut.omitted() + " bytes omitted ...]\n"
                        + new String(kept, cut.tail(), cut.end() - cut.tail(), UTF_8);
    }

    /** Gives the other stream all that this one has, as if it had been printed there. */
    void copyTo(CapturedOutput other) {
        Cut cut = cut(largestBudget, false);
        other.add(ByteBuffer.wrap(kept, 0, cut.head()));
        other.skip(cut.omitted());
        other.add(ByteBuffer.wrap(kept, cut.tail(), cut.end() - cut.tail()));
    }

    private Cut cut(int budget, boolean capped) {
        emptyShaper();
        int end = capped ? Utf8.wholeLength(kept, length) : length;
        if (end <= budget && dropped + skipped == 0) {
            return new Cut(end, 0, end, end);
        }
        long longestHead = skipped == 0 ? end : Math.min(end, beforeFirstSkip);
        long longestTail = skipped == 0 ? end : end + dropped - beforeLastSkip;
        if (dropped > 0) {
            longestTail = Math.min(longestTail, largestBudget / 2 + SLACK / 2);
        }
        int head = Utf8.wholeLength(kept, (int) Math.min(budget / 2, longestHead));
        int tail = Math.max(head, end - (int) Math.min(budget - head, Math.max(0, longestTail)));
        for (int moved = 0; moved < 3 && tail < end && Utf8.isContinuation(kept[tail]); moved++) {
            tail++;
        }
        return new Cut(head, tail - head + dropped + skipped, tail, end);
    }
}
