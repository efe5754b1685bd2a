package io.codesandbox.sandbox.run;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/**
 * Keeps a last value from joining what was printed before it. A driver cannot know how the output of child processes
 * and of C code ended, so it writes a mark before the value. The mark becomes a line end if a line is unfinished, and is
 * otherwise dropped.
 */
final class FreshLines {
    /** No text in UTF-8 holds its first byte. */
    private static final byte[] MARK = {(byte) 0xFF, (byte) 0xFE, 0x1E, (byte) 0xFD};

    /** How much of the mark the last bytes were. They are held back. */
    private int matched;

    private boolean atLineStart = true;
    private long removedBytes;

    ByteBuffer add(ByteBuffer chunk) {
        ByteArrayOutputStream text = new ByteArrayOutputStream(chunk.remaining() + MARK.length);
        byte[] bytes = new byte[chunk.remaining()];
        chunk.get(bytes);
        int copiedTo = 0;
        for (int i = 0; i < bytes.length; i++) {
            if (matched > 0 && bytes[i] != MARK[matched]) {
                write(text, MARK, 0, matched);
                matched = 0;
            }
            if (bytes[i] == MARK[matched]) {
                write(text, bytes, copiedTo, i);
                copiedTo = i + 1;
                if (++matched == MARK.length) {
                    endLine(text);
                }
            }
        }
        write(text, bytes, copiedTo, bytes.length);
        return ByteBuffer.wrap(text.toByteArray());
    }

    /** What was held back, for a stream that has ended. */
    ByteBuffer finish() {
        ByteBuffer rest = ByteBuffer.wrap(MARK.clone(), 0, matched);
        matched = 0;
        return rest;
    }

    /** How many fewer bytes have come out than went in. */
    long removedBytes() {
        return removedBytes;
    }

    private void write(ByteArrayOutputStream text, byte[] bytes, int from, int to) {
        if (from < to) {
            text.write(bytes, from, to - from);
            atLineStart = bytes[to - 1] == '\n';
        }
    }

    private void endLine(ByteArrayOutputStream text) {
        removedBytes += MARK.length;
        if (!atLineStart) {
            text.write('\n');
            removedBytes--;
        }
        matched = 0;
        atLineStart = true;
    }
}
