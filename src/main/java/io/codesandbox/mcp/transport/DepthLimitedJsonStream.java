package io.codesandbox.mcp.transport;

import io.codesandbox.support.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;

/** JSON with its deeper arrays and objects emptied, so that a parser can pass any nesting in constant memory. */
final class DepthLimitedJsonStream extends BulkInputStream {
    private final InputStream source;
    private final int keptLevels;
    private long depth;
    private boolean inString;
    private boolean escaped;

    DepthLimitedJsonStream(InputStream source, int keptLevels) {
        this.source = source;
        this.keptLevels = keptLevels;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int kept = 0;
        while (kept == 0 && length > 0) {
            int count = source.read(bytes, offset, length);
            if (count < 0) {
                return -1;
            }
            for (int i = offset; i < offset + count; i++) {
                if (keeps(bytes[i])) {
                    bytes[offset + kept++] = bytes[i];
                }
            }
        }
        return kept;
    }

    private boolean keeps(byte value) {
        if (inString) {
            inString = escaped || value != '"';
            escaped = !escaped && value == '\\';
        } else if (value == '"') {
            inString = true;
        } else if (value == '[' || value == '{') {
            return depth++ <= keptLevels;
        } else if (value == ']' || value == '}') {
            depth--;
        }
        return depth <= keptLevels;
    }
}
