package io.codesandbox.sandbox.run.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.codesandbox.support.Sizes;
import java.io.ByteArrayOutputStream;

/** Writes lines out, and can give a run of identical ones once, with a count. Each character here holds one byte. */
final class RepeatedLines {
    /** A longer line is passed on in pieces, and never counted. */
    private static final int MAX_LINE_BYTES = 8 * Sizes.KIB;

    private final boolean counts;
    private final ByteArrayOutputStream out;
    private final StringBuilder line = new StringBuilder();
    private boolean startPassedOn;
    private String repeated = "";
    private long times;

    RepeatedLines(boolean counts, ByteArrayOutputStream out) {
        this.counts = counts;
        this.out = out;
    }

    void add(CharSequence text) {
        line.append(text);
        if (line.length() > MAX_LINE_BYTES) {
            finish();
            startPassedOn = true;
        }
    }

    void endLine() {
        if (!counts || startPassedOn || line.isEmpty() || "\r".contentEquals(line)) {
            line.append('\n');
            finish();
            return;
        }
        if (!repeated.contentEquals(line)) {
            writeRepeated();
            repeated = line.toString();
        }
        times++;
        line.setLength(0);
    }

    /** Writes all that is held. */
    void finish() {
        writeRepeated();
        write(line.toString());
        line.setLength(0);
        startPassedOn = false;
    }

    private void writeRepeated() {
        if (times > 0) {
            int end = repeated.length() - (repeated.endsWith("\r") ? 1 : 0);
            String count = times > 1 ? " [repeated " + times + " times]" : "";
            write(repeated.substring(0, end) + count + repeated.substring(end) + "\n");
        }
        times = 0;
    }

    private void write(String text) {
        out.writeBytes(text.getBytes(ISO_8859_1));
    }
}
