package io.codesandbox.sandbox.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.Utf8;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

/** Keeps the start and the end of what is written to it, as a run's output is cut. */
final class HeadAndTail extends OutputStream {
    private final ByteArrayOutputStream head = new ByteArrayOutputStream();
    private final byte[] ring;
    private long afterHead;

    HeadAndTail(int shownBytes) {
        this.ring = new byte[Math.max(1, shownBytes / 2)];
    }

    @Override
    public void write(int value) {
        if (head.size() < ring.length) {
            head.write(value);
        } else {
            ring[(int) (afterHead++ % ring.length)] = (byte) value;
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int i = 0; i < length; i++) {
            write(bytes[offset + i]);
        }
    }

    boolean isCut() {
        return afterHead > ring.length;
    }

    String text() {
        ByteArrayOutputStream shown = new ByteArrayOutputStream();
        byte[] start = head.toByteArray();
        shown.write(start, 0, isCut() ? Utf8.wholeLength(start, start.length) : start.length);
        long from = Math.max(0, afterHead - ring.length);
        if (isCut()) {
            while (from < afterHead && Utf8.isContinuation(ring[(int) (from % ring.length)])) {
                from++;
            }
            shown.writeBytes(("\n[... " + from + " bytes cut; the patch has them ...]\n").getBytes(UTF_8));
        }
        for (long i = from; i < afterHead; i++) {
            shown.write(ring[(int) (i % ring.length)]);
        }
        return shown.toString(UTF_8);
    }
}
