package io.codesandbox.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/**
 * Appends JSON lines. Each is one write to a file opened for appending, so lines of several servers do not mix, and
 * the file is opened anew each time, so it may be moved or deleted.
 */
public class AuditLog {
    private static final Logger log = LoggerFactory.getLogger(AuditLog.class);
    private static final Set<OpenOption> APPEND = Set.of(
            StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.APPEND, LinkOption.NOFOLLOW_LINKS);

    private final @Nullable Path file;
    private final LogRotation rotation;
    private final Clock clock;
    private final List<Consumer<AuditRecord>> observers = new CopyOnWriteArrayList<>();
    private final AtomicBoolean warnedOfRotation = new AtomicBoolean();
    private final AtomicBoolean warned = new AtomicBoolean();

    public AuditLog(AuditSettings settings, Clock clock) {
        this.file = settings.file();
        this.rotation = new LogRotation(settings.maxBytes(), settings.backups());
        this.clock = clock;
    }

    /** The observer gets every record, even with the log turned off. */
    public void observe(Consumer<AuditRecord> observer) {
        observers.add(observer);
    }

    /** Appends a line. A failure is logged and not thrown, so the call that is audited still gets its answer. */
    public void write(AuditRecord record) {
        observers.forEach(observer -> observer.accept(record));
        if (file == null) {
            return;
        }
        Map<String, Object> line = new LinkedHashMap<>();
        line.put("timestamp", clock.instant().truncatedTo(ChronoUnit.MILLIS).toString());
        line.putAll(record.fields());
        try {
            append(file, (JsonMapper.shared().writeValueAsString(line) + "\n").getBytes(UTF_8));
        } catch (IOException | RuntimeException e) {
            if (!warned.getAndSet(true)) {
                log.warn("The audit log cannot be written. Calls go on without it; check CODE_SANDBOX_AUDIT_LOG.");
            }
        }
    }

    private void append(Path file, byte[] line) throws IOException {
        boolean posix = file.getFileSystem().supportedFileAttributeViews().contains("posix");
        try {
            requireOwnFile(file, posix);
        } catch (NoSuchFileException newOrJustRotated) {
            Path folder = requireNonNull(file.getParent());
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder, mode(posix, "rwx------"));
            }
        }
        long size;
        try (FileChannel channel = FileChannel.open(file, APPEND, mode(posix, "rw-------"))) {
            if (channel.write(ByteBuffer.wrap(line)) < line.length) {
                throw new IOException("short write");
            }
            size = channel.size();
        }
        if (rotation.isDue(size)) {
            rotate(file, posix);
        }
    }

    private static void requireOwnFile(Path file, boolean posix) throws IOException {
        if (!Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                .isRegularFile()) {
            // A pipe would block the call, and /dev/stdout would corrupt the protocol.
            throw new IOException("not a regular file");
        }
        if (posix
                && !PosixFilePermissions.toString(Files.getPosixFilePermissions(file))
                        .endsWith("------")) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        }
    }

    private void rotate(Path file, boolean posix) {
        try {
            rotation.rotate(file, mode(posix, "rw-------"));
        } catch (IOException e) {
            if (!warnedOfRotation.getAndSet(true)) {
                log.warn("The audit log cannot be rotated, and goes on growing. Check its folder.");
            }
        }
    }

    private static FileAttribute<?>[] mode(boolean posix, String permissions) {
        var mode = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
        return posix ? new FileAttribute<?>[] {mode} : new FileAttribute<?>[0];
    }
}
