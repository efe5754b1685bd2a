package io.codesandbox.sandbox.transfer;

import io.codesandbox.sandbox.workspace.HostFingerprints.Fingerprint;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Takes a file's bytes as they pass. Two CRCs give 64 bits at the speed of memory, which no digest comes near. */
final class Fingerprinter {
    private final CRC32 first = new CRC32();
    private final CRC32C second = new CRC32C();
    private long size;

    /** Leaves the buffer as it is. */
    void add(ByteBuffer bytes) {
        size += bytes.remaining();
        first.update(bytes.duplicate());
        second.update(bytes.duplicate());
    }

    Fingerprint result() {
        return new Fingerprint(size, first.getValue() << 32 | second.getValue());
    }
}
