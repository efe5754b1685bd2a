package io.codesandbox.sandbox.run.output;

import io.codesandbox.support.Utf8;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Holds back the start of a character at the end of a job's output, so that one split between two checks arrives whole. */
public final class WholeCharacters {
    private byte[] heldBack = new byte[0];

    /** Returns what can be passed on now. */
    public ByteBuffer complete(ByteBuffer chunk) {
        byte[] bytes = Arrays.copyOf(heldBack, heldBack.length + chunk.remaining());
        chunk.get(bytes, heldBack.length, chunk.remaining());
        int whole = Utf8.wholeLength(bytes, bytes.length);
        heldBack = Arrays.copyOfRange(bytes, whole, bytes.length);
        return ByteBuffer.wrap(bytes, 0, whole);
    }

    /** Returns what was held back, when no more of it can come. */
    public ByteBuffer release() {
        ByteBuffer rest = ByteBuffer.wrap(heldBack);
        heldBack = new byte[0];
        return rest;
    }
}
