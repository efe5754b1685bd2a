package io.codesandbox.sandbox.run.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Takes a terminal's escape codes out of output. What only begins like one is passed on as text. */
final class TerminalCodes {
    /** Anything longer was no code. */
    private static final int MAX_CODE_BYTES = 512;

    private static final byte ESCAPE = 0x1b;
    private static final byte BELL = 0x07;
    /** The codes of one character: save and restore the cursor, the keypad's modes, and the end of a command. */
    private static final String SHORT_CODES = "78=>\\";

    private final RedrawnLines lines;
    private final byte[] code = new byte[MAX_CODE_BYTES];
    private int length;
    private boolean afterColour;

    TerminalCodes(RedrawnLines lines) {
        this.lines = lines;
    }

    void add(byte next) {
        if (length == 0 || length == MAX_CODE_BYTES || !continueCode(next)) {
            finish();
            if (next == ESCAPE) {
                code[length++] = next;
            } else {
                afterColour = false;
                lines.add(next);
            }
        }
    }

    /** Passes on an unfinished code as the text that it turned out to be. */
    void finish() {
        for (int at = 0; at < length; at++) {
            lines.add(code[at]);
        }
        length = 0;
    }

    /** Returns false if no code goes on with that byte. */
    private boolean continueCode(byte next) {
        if (length == 1) {
            return "[](".indexOf(next) >= 0 ? hold(next) : (SHORT_CODES.indexOf(next) >= 0 && drop());
        }
        return switch (code[1]) {
            case '[' -> (next >= '0' && next <= '?') ? hold(next) : (next >= '@' && next <= '~' && obey(next));
            case ']' -> continueCommand(next);
            default -> (next == 'B' || next == '0') && drop(); // the character sets that terminals are given
        };
    }

    /** A command, such as a window's title, is a number and any text up to BEL, or up to ESC and a backslash. */
    private boolean continueCommand(byte next) {
        if (length == 2) {
            return next >= '0' && next <= '9' && hold(next);
        }
        if (code[length - 1] == ESCAPE) {
            return next == '\\' && drop();
        }
        return next == BELL ? drop() : ((next == ESCAPE || next >= ' ' || next < 0) && hold(next));
    }

    /** A move of the cursor leaves white space, so that what it kept apart is not joined. */
    private boolean obey(byte action) {
        String parameters = new String(code, 2, length - 2, ISO_8859_1);
        boolean toFirstColumn = action == 'G' && (parameters.isEmpty() || parameters.matches("[01]"));
        if (toFirstColumn) {
            lines.erase();
            lines.add((byte) '\r');
        } else if (action == 'K' && !afterColour) { // grep and gcc follow each colour with one, to fill the background
            lines.erase();
        } else if (action == 'G' || action == 'C') {
            lines.add((byte) ' ');
        } else if ("BEHdf".indexOf(action) >= 0) {
            lines.leaveLine();
        }
        afterColour = action == 'm';
        return drop();
    }

    private boolean hold(byte next) {
        code[length++] = next;
        return true;
    }

    private boolean drop() {
        length = 0;
        return true;
    }
}
