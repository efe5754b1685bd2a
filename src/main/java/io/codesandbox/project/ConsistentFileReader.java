package io.codesandbox.project;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.support.PlainFiles;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Reads a host file that another program may be writing. */
public final class ConsistentFileReader {
    private static final long CUT_SHORT = -1;
    static final int CHUNK_SIZE = 128 * Sizes.KIB;
    private static final Set<OpenOption> READING = Set.of(StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS);

    private record TwoReads(ByteBuffer first, ByteBuffer second) {}

    /** Outside the heap, since the JDK would otherwise read into a buffer of its own and copy from that. */
    private static final ThreadLocal<TwoReads> BUFFERS = ThreadLocal.withInitial(
            () -> new TwoReads(ByteBuffer.allocateDirect(CHUNK_SIZE), ByteBuffer.allocateDirect(CHUNK_SIZE)));

    private ConsistentFileReader() {}

    /**
     * Passes on the bytes that the file had at the start, and returns whether it was a plain file that at most grew meanwhile.
     * It is read a second time, since timestamps miss a write within their last tick, and most writes through a memory map.
     */
    public static boolean copy(Path path, long mostBytes, Consumer<ByteBuffer> sink, CallContext call)
            throws IOException {
        try {
            Map<String, Object> before = stamp(path);
            long size = size(before);
            if (!PlainFiles.isRegularFile(path) || size > mostBytes) {
                return false; // opening a pipe would wait for its writer
            }
            try (FileChannel file = FileChannel.open(path, READING)) {
                ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(size, CHUNK_SIZE));
                long sent = checksum(file, size, chunk, sink, call);
                return sent != CUT_SHORT
                        && sent == checksum(file, size, chunk, bytes -> {}, call)
                        && isSameOrGrown(before, stamp(path));
            }
        } catch (NoSuchFileException deleted) {
            return false;
        }
    }

    /**
     * A shortcut for a small, plain file that has just been seen to have this size. Two reads that each give the same whole file need
     * no stamps, which cost as much. It is empty if they differ.
     */
    static Optional<byte[]> readAtOnce(Path path, int size) throws IOException {
        TwoReads buffers = BUFFERS.get();
        ByteBuffer first = buffers.first().clear().limit(size);
        ByteBuffer second = buffers.second().clear().limit(size + 1);
        try (FileChannel file = FileChannel.open(path, READING)) {
            file.read(first, 0);
            file.read(second, 0);
        }
        if (first.hasRemaining() || !first.flip().equals(second.flip())) {
            return Optional.empty();
        }
        byte[] bytes = new byte[size];
        first.get(bytes);
        return Optional.of(bytes);
    }

    private static boolean isSameOrGrown(Map<String, Object> before, Map<String, Object> after) {
        return before.equals(after)
                || (size(after) > size(before) && Objects.equals(before.get("fileKey"), after.get("fileKey")));
    }

    private static long size(Map<String, Object> stamp) {
        return (Long) requireNonNull(stamp.get("size"));
    }

    private static long checksum(
            FileChannel file, long size, ByteBuffer chunk, Consumer<ByteBuffer> sink, CallContext call)
            throws IOException {
        CRC32C sum = new CRC32C();
        long position = 0;
        while (position < size) {
            call.throwIfCancelled();
            if (file.read(chunk.clear().limit((int) Math.min(chunk.capacity(), size - position)), position) < 0) {
                return CUT_SHORT;
            }
            position += chunk.position();
            sum.update(chunk.array(), chunk.arrayOffset(), chunk.position());
            sink.accept(chunk.flip());
        }
        return sum.getValue();
    }

    /** A writer can set the modification time back, but not the ctime, which Windows lacks. */
    private static Map<String, Object> stamp(Path path) throws IOException {
        boolean unix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
        return Files.readAttributes(
                path, (unix ? "unix:ctime," : "") + "size,lastModifiedTime,fileKey", LinkOption.NOFOLLOW_LINKS);
    }
}
