package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Reads a host file that another program may be writing. */
final class ConsistentFileReader {
    private static final long WRONG_SIZE = -1;

    private ConsistentFileReader() {}

    /**
     * Passes the bytes on, and returns whether it was a plain file of that size that stayed the same throughout. It is
     * read a second time, since timestamps miss a write within their last tick, and most writes through a memory map.
     */
    static boolean copy(Path path, long size, Consumer<ByteBuffer> sink, CallContext call) throws IOException {
        try {
            Map<String, Object> before = stamp(path);
            if (!Boolean.TRUE.equals(before.get("isRegularFile"))) {
                return false; // opening a pipe would wait for its writer
            }
            try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
                // With room for one byte more, the read that ends a small file also shows that it has not grown.
                ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(size + 1, 128 * Sizes.KIB));
                long sent = checksum(file, size, chunk, sink, call);
                return sent != WRONG_SIZE
                        && sent == checksum(file, size, chunk, bytes -> {}, call)
                        && before.equals(stamp(path));
            }
        } catch (NoSuchFileException deleted) {
            return false;
        }
    }

    private static long checksum(
            FileChannel file, long size, ByteBuffer chunk, Consumer<ByteBuffer> sink, CallContext call)
            throws IOException {
        CRC32C sum = new CRC32C();
        long position = 0;
        while (position <= size && file.read(chunk.clear(), position) >= 0) {
            call.throwIfCancelled();
            position += chunk.position();
            boolean atEnd = position == size && chunk.hasRemaining();
            sum.update(chunk.array(), chunk.arrayOffset(), chunk.position());
            sink.accept(chunk.flip());
            if (atEnd) {
                break;
            }
        }
        return position == size ? sum.getValue() : WRONG_SIZE;
    }

    /** A writer can set the modification time back, but not the ctime, which Windows lacks. */
    private static Map<String, Object> stamp(Path path) throws IOException {
        boolean unix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
        return Files.readAttributes(
                path,
                (unix ? "unix:ctime," : "") + "isRegularFile,size,lastModifiedTime,fileKey",
                LinkOption.NOFOLLOW_LINKS);
    }
}
