package io.codesandbox.sandbox.run.output;

import io.codesandbox.support.Sizes;

/**
 * Leaves a redrawn line in its last state. A carriage return alone does not show a redraw: it also ends the lines of
 * some files, and stays in the last field when a program splits a CRLF file. So text is dropped only if the program
 * erased it, or if {@link ProgressMeter} knows it for an earlier state. Any other line stays as it was printed.
 *
 * <p>The strings here hold one byte in each character.
 */
final class RedrawnLines {
    /** Longer text is data, not a progress bar, and is passed on in pieces. */
    private static final int MAX_STATE_BYTES = 8 * Sizes.KIB;

    private final RepeatedLines next;
    /** The text before the last carriage returns, which {@code current} may replace. */
    private String previous = "";

    private int returnsAfterPrevious;
    private final StringBuilder current = new StringBuilder();
    private boolean tooLong;
    private boolean inLine;
    /** The line began with a carriage return, as most meters' do, and has held nothing but a meter's states since. */
    private boolean beganWithReturn;

    private boolean previousErased;
    private boolean currentErased;
    private boolean redrawn;

    RedrawnLines(RepeatedLines next) {
        this.next = next;
    }

    void add(byte character) {
        if (character == '\n') {
            endState();
            passOnPrevious(redrawn ? Math.min(1, returnsAfterPrevious) : returnsAfterPrevious);
            next.endLine();
            startLine();
        } else if (character == '\r') {
            beganWithReturn |= !inLine;
            endState();
            if (returnsAfterPrevious == MAX_STATE_BYTES) {
                passOnPrevious(returnsAfterPrevious);
            }
            returnsAfterPrevious++;
        } else {
            if (current.length() == MAX_STATE_BYTES) {
                tooLong = true;
                passOnPrevious(returnsAfterPrevious);
                next.add(current);
                current.setLength(0);
            }
            inLine = true;
            currentErased = false;
            current.append((char) (character & 0xff));
        }
    }

    /** The program has erased the line. That counts only next to a carriage return. */
    void erase() {
        if (current.isEmpty()) {
            previousErased = true;
        } else {
            currentErased = true;
        }
    }

    /** The cursor has gone to another line. */
    void leaveLine() {
        if (inLine) {
            add((byte) '\n');
        }
    }

    void finish() {
        endState();
        passOnPrevious(redrawn ? 0 : returnsAfterPrevious);
        startLine();
    }

    private void endState() {
        if (current.isEmpty()) {
            return;
        }
        String state = current.toString();
        if (returnsAfterPrevious > 0 && replacesPrevious(state)) {
            redrawn = true;
        } else {
            beganWithReturn &= previous.isEmpty() && !tooLong;
            // A carriage return that begins a line does nothing, and is left out.
            redrawn = false;
            passOnPrevious(previous.isEmpty() && beganWithReturn ? 0 : returnsAfterPrevious);
        }
        if (tooLong) {
            next.add(state);
        }
        previous = tooLong ? "" : state;
        previousErased = currentErased;
        returnsAfterPrevious = 0;
        current.setLength(0);
        tooLong = false;
        currentErased = false;
    }

    private boolean replacesPrevious(String state) {
        return previousErased || (!previous.isEmpty() && ProgressMeter.redraws(previous, state, beganWithReturn));
    }

    private void passOnPrevious(int returns) {
        next.add(previous);
        next.add("\r".repeat(returns));
        previous = "";
        returnsAfterPrevious = 0;
    }

    private void startLine() {
        inLine = false;
        beganWithReturn = false;
        previousErased = false;
        redrawn = false;
    }
}
