package io.codesandbox.support;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Takes a file's bytes as they pass. Two CRCs give 64 bits at the speed of memory, which no digest comes near. */
public final class Fingerprinter {
    private final CRC32 first = new CRC32();
    private final CRC32C second = new CRC32C();
    private final long mostKept;
    private @Nullable ByteArrayOutputStream kept = new ByteArrayOutputStream(0);
    private long size;

    public Fingerprinter() {
        this(0);
    }

    /** A fingerprinter that also keeps the bytes, up to that many. */
    public Fingerprinter(long mostKept) {
        this.mostKept = mostKept;
    }

    /** Leaves the buffer as it is. */
    public void add(ByteBuffer bytes) {
        size += bytes.remaining();
        first.update(bytes.duplicate());
        second.update(bytes.duplicate());
        if (size > mostKept) {
            kept = null;
        } else if (kept != null) {
            kept.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }
    }

    public Fingerprint result() {
        return Fingerprint.of(size, first, second);
    }

    public Optional<byte[]> kept() {
        return Optional.ofNullable(kept).map(ByteArrayOutputStream::toByteArray);
    }
}
