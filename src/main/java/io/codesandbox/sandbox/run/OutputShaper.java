package io.codesandbox.sandbox.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.Sizes;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/**
 * Turns output for a terminal into output for a reader, as it comes: a redrawn line is left in its last state, and
 * escape codes are dropped. It works on bytes, since UTF-8 has none of these controls inside a character.
 */
final class OutputShaper {
    /** A longer line is data, not a progress bar, and is passed on in pieces. */
    private static final int MAX_LINE_BYTES = 8 * Sizes.KIB;
    /** Anything longer was no escape code. */
    private static final int MAX_ESCAPE_BYTES = 512;

    private static final byte ESCAPE = 0x1b;
    private static final byte BELL = 0x07;

    private final boolean countsRepeats;
    private final ByteArrayOutputStream shaped = new ByteArrayOutputStream();
    private final byte[] line = new byte[MAX_LINE_BYTES];
    private int lineLength;
    private boolean startPassedOn;
    /** A carriage return has come, so more text replaces the line. */
    private boolean returned;

    private final byte[] escape = new byte[MAX_ESCAPE_BYTES];
    private int escapeLength;
    private byte[] heldLine = new byte[0];
    private boolean heldLineReturned;
    private long repeats;

    /** {@code countsRepeats}: a run of identical lines is given once, with a count. */
    OutputShaper(boolean countsRepeats) {
        this.countsRepeats = countsRepeats;
    }

    /** Returns the output that can no longer change. */
    byte[] add(byte[] bytes, int offset, int count) {
        for (int at = offset; at < offset + count; at++) {
            if (escapeLength > 0 || bytes[at] == ESCAPE) {
                addToEscape(bytes[at]);
            } else {
                addText(bytes[at]);
            }
        }
        return take();
    }

    /** Returns the rest. What is added afterwards starts afresh. */
    byte[] finish() {
        abandonEscape();
        passLineOn();
        returned = false;
        startPassedOn = false;
        return take();
    }

    private void addText(byte next) {
        if (next == '\n') {
            endLine();
        } else if (next == '\r') {
            returned = true;
        } else {
            if (returned) {
                startLineAgain();
            }
            if (lineLength == MAX_LINE_BYTES) {
                passLineOn();
                startPassedOn = true;
            }
            line[lineLength++] = next;
        }
    }

    private void startLineAgain() {
        if (startPassedOn) {
            endLine(); // too late to take it back
        }
        lineLength = 0;
        returned = false;
    }

    /** A code is ESC and one of: "[" up to a letter, "]" up to BEL or the next ESC, "(" and a letter, or one character. */
    private void addToEscape(byte next) {
        boolean isCommand = escapeLength > 1 && escape[1] == ']';
        if (isCommand && (next == BELL || next == ESCAPE)) {
            escapeLength = next == ESCAPE ? 1 : 0;
            return;
        }
        boolean fits = escapeLength == 0 || next >= ' ' || (isCommand && next < 0);
        if (!fits || escapeLength == MAX_ESCAPE_BYTES) {
            abandonEscape();
            if (next == ESCAPE) {
                addToEscape(next);
            } else {
                addText(next);
            }
            return;
        }
        escape[escapeLength++] = next;
        if (escapeLength == 2 && next != '[' && next != ']' && next != '(') {
            escapeLength = 0;
        } else if (escapeLength > 2 && !isCommand && next >= '@') {
            // "To the first column" is how Node's programs redraw a line.
            returned |= next == 'G' && (escapeLength == 3 || (escapeLength == 4 && escape[2] <= '1'));
            escapeLength = 0;
        }
    }

    private void abandonEscape() {
        int length = escapeLength;
        escapeLength = 0;
        for (int at = 0; at < length; at++) {
            addText(escape[at]);
        }
    }

    private void endLine() {
        if (repeats > 0 && !startPassedOn && Arrays.equals(line, 0, lineLength, heldLine, 0, heldLine.length)) {
            repeats++;
        } else if (countsRepeats && lineLength > 0 && !startPassedOn) {
            releaseHeldLine();
            heldLine = Arrays.copyOf(line, lineLength);
            heldLineReturned = returned;
            repeats = 1;
        } else {
            passLineOn();
            writeLineEnd(returned);
        }
        lineLength = 0;
        returned = false;
        startPassedOn = false;
    }

    private void passLineOn() {
        releaseHeldLine();
        shaped.write(line, 0, lineLength);
        lineLength = 0;
    }

    private void releaseHeldLine() {
        if (repeats > 0) {
            shaped.writeBytes(heldLine);
            shaped.writeBytes((repeats > 1 ? " [repeated " + repeats + " times]" : "").getBytes(UTF_8));
            writeLineEnd(heldLineReturned);
        }
        repeats = 0;
    }

    /** CRLF stays as it is: it may be data. */
    private void writeLineEnd(boolean withReturn) {
        if (withReturn) {
            shaped.write('\r');
        }
        shaped.write('\n');
    }

    private byte[] take() {
        byte[] bytes = shaped.toByteArray();
        shaped.reset();
        return bytes;
    }
}
