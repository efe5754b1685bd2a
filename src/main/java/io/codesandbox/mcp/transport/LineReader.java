package io.codesandbox.mcp.transport;

import io.codesandbox.support.BulkInputStream;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A stream's lines, each read as a stream of its own, so that one of any length can be passed over. */
final class LineReader extends BulkInputStream {
    private final InputStream source;
    private final byte[] buffer = new byte[64 * Sizes.KIB];
    private int position;
    private int end;
    private boolean lineEnded = true;

    LineReader(InputStream source) {
        this.source = source;
    }

    /** Drops what is left of the current line, and returns whether another follows. */
    boolean next() throws IOException {
        if (!lineEnded) {
            transferTo(OutputStream.nullOutputStream());
        }
        lineEnded = !fill();
        return !lineEnded;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (lineEnded || !fill()) {
            lineEnded = true;
            return -1;
        }
        int count = 0;
        while (count < length && position < end && !lineEnded) {
            byte value = buffer[position++];
            if (value == '\n') {
                lineEnded = true;
            } else {
                bytes[offset + count++] = value;
            }
        }
        return count == 0 ? -1 : count;
    }

    private boolean fill() throws IOException {
        if (position == end) {
            position = 0;
            end = Math.max(0, source.read(buffer));
        }
        return position < end;
    }
}
