package io.codesandbox.support;

import java.io.IOException;
import java.io.InputStream;

/** A stream that is written in terms of its array read. InputStream would have it the other way round. */
public abstract class BulkInputStream extends InputStream {
    @Override
    public abstract int read(byte[] bytes, int offset, int length) throws IOException;

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
}
