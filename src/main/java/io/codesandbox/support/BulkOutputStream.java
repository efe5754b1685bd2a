package io.codesandbox.support;

import java.io.IOException;
import java.io.OutputStream;

/** A stream that is written in terms of its array write. OutputStream would have it the other way round. */
public abstract class BulkOutputStream extends OutputStream {
    @Override
    public abstract void write(byte[] bytes, int offset, int length) throws IOException;

    @Override
    public final void write(int value) throws IOException {
        write(new byte[] {(byte) value});
    }
}
