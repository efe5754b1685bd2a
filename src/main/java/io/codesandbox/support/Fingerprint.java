package io.codesandbox.support;

import java.nio.ByteBuffer;

/** Enough to tell contents apart. A program that forges one only keeps its own change from being seen. */
public record Fingerprint(long size, long checksums) {
    public static Fingerprint of(byte[] content) {
        Fingerprinter fingerprinter = new Fingerprinter();
        fingerprinter.add(ByteBuffer.wrap(content));
        return fingerprinter.result();
    }
}
