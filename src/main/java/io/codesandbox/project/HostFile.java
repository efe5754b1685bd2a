package io.codesandbox.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.support.Fingerprinter;
import io.codesandbox.support.PlainFiles;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file or link in the user's folder, as one look at it found it. */
public final class HostFile {
    /** {@code bytes}: if they were asked for, and are few enough. */
    public record Content(FileVersion version, Optional<byte[]> bytes) {}

    private final Path place;
    private final long size;
    private final Instant modified;
    private final FileVersion.@Nullable Type type;

    public HostFile(Path place, BasicFileAttributes attributes) {
        this.place = place;
        this.size = attributes.size();
        this.modified = attributes.lastModifiedTime().toInstant();
        if (attributes.isSymbolicLink()) {
            this.type = FileVersion.Type.LINK;
        } else if (attributes instanceof PosixFileAttributes posix) {
            this.type = posix.permissions().contains(PosixFilePermission.OWNER_EXECUTE)
                    ? FileVersion.Type.EXECUTABLE
                    : FileVersion.Type.FILE;
        } else {
            this.type = null;
        }
    }

    public Path place() {
        return place;
    }

    public long size() {
        return size;
    }

    public Instant modified() {
        return modified;
    }

    public boolean hasMode() {
        return type != null;
    }

    /** Where the file system has no modes, a file stays as executable as it {@code was}. */
    public FileVersion.Type type(@Nullable FileVersion was) {
        return type != null ? type : was == null || was.isLink() ? FileVersion.Type.FILE : was.type();
    }

    /** Empty if it is gone, cannot be read, or changed meanwhile. {@code sink} gets a file's bytes as they pass. */
    public Optional<Content> read(
            @Nullable FileVersion was, long mostKept, Consumer<ByteBuffer> sink, CallContext call) {
        try {
            if (type == FileVersion.Type.LINK) {
                byte[] target =
                        HostFolder.slashed(Files.readSymbolicLink(place)).getBytes(UTF_8);
                return Optional.of(new Content(FileVersion.of(FileVersion.Type.LINK, target), Optional.of(target)));
            }
            Fingerprinter content = new Fingerprinter(mostKept);
            Consumer<ByteBuffer> both = bytes -> {
                content.add(bytes);
                sink.accept(bytes);
            };
            // A file that has since become much larger would upset what was planned for it.
            return ConsistentFileReader.copy(place, 2 * size + Sizes.MIB, both, call)
                    ? Optional.of(new Content(new FileVersion(type(was), content.result()), content.kept()))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public Optional<Content> read(@Nullable FileVersion was, long mostKept, CallContext call) {
        call.throwIfCancelled();
        Optional<Content> atOnce = isSmall() && PlainFiles.isRegularFile(place) ? readAtOnce(was) : Optional.empty();
        return atOnce.map(whole -> size <= mostKept ? whole : new Content(whole.version(), Optional.empty()))
                .or(() -> read(was, mostKept, bytes -> {}, call));
    }

    /** Whether it is a file that can be read at once. */
    public boolean isSmall() {
        return type != FileVersion.Type.LINK && size < ConsistentFileReader.CHUNK_SIZE;
    }

    /** For a small file that was seen to be a plain one a moment ago. Empty if only {@link #read} can tell what it holds. */
    public Optional<Content> readAtOnce(@Nullable FileVersion was) {
        try {
            Optional<byte[]> bytes = ConsistentFileReader.readAtOnce(place, (int) size);
            return bytes.isPresent()
                    ? Optional.of(new Content(FileVersion.of(type(was), bytes.get()), bytes))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
