package io.codesandbox.support;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Enough to tell contents apart. A program that forges one only keeps its own change from being seen. */
public record Fingerprint(long size, long checksums) {
    public static Fingerprint of(byte[] content) {
        CRC32 first = new CRC32();
        CRC32C second = new CRC32C();
        first.update(content);
        second.update(content);
        return of(content.length, first, second);
    }

    static Fingerprint of(long size, CRC32 first, CRC32C second) {
        return new Fingerprint(size, first.getValue() << 32 | second.getValue());
    }
}
