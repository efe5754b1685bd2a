package io.codesandbox.sandbox.run.output;

import java.io.ByteArrayOutputStream;

/**
 * Turns output for a terminal into output for a reader, as it comes, and hides no text in doing so. It works on bytes,
 * since UTF-8 has no control code inside a character.
 */
final class OutputShaper {
    private final ByteArrayOutputStream shaped = new ByteArrayOutputStream();
    private final RepeatedLines repeats;
    private final RedrawnLines lines;
    private final TerminalCodes codes;

    /** {@code countsRepeats}: a run of identical lines is given once, with a count. */
    OutputShaper(boolean countsRepeats) {
        this.repeats = new RepeatedLines(countsRepeats, shaped);
        this.lines = new RedrawnLines(repeats);
        this.codes = new TerminalCodes(lines);
    }

    /** Returns the output that can no longer change. */
    byte[] add(byte[] bytes, int offset, int count) {
        for (int at = offset; at < offset + count; at++) {
            codes.add(bytes[at]);
        }
        return take();
    }

    /** Returns the rest. What is added afterwards starts afresh. */
    byte[] finish() {
        codes.finish();
        lines.finish();
        repeats.finish();
        return take();
    }

    private byte[] take() {
        byte[] bytes = shaped.toByteArray();
        shaped.reset();
        return bytes;
    }
}
