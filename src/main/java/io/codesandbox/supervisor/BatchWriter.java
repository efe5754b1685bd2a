package io.codesandbox.supervisor;

import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.nio.ByteBuffer;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stages uploads. Small ones share a frame, since a frame costs more than a small file does. */
final class BatchWriter {
    private static final int FRAME_SIZE = 128 * Sizes.KIB;
    private static final List<Staged> KINDS = List.of(Staged.values());

    private final Consumer<Request> send;
    private final Request frame = FileRequest.STAGE.start();
    private final Consumer<ByteBuffer> appender = this::append;
    private int framedBytes;
    private boolean awaitsFirstPiece;

    BatchWriter(Consumer<Request> send) {
        this.send = send;
    }

    void add(Upload upload) {
        if (framedBytes >= FRAME_SIZE) {
            flush();
        }
        frame.number(KINDS.indexOf(upload.what()), 1).string(upload.path().value());
        framedBytes += 24 + Utf8.size(upload.path().value()) + Utf8.size(upload.linkTarget());
        if (upload.what() == Staged.LINK) {
            frame.string(upload.linkTarget());
        } else if (upload.what() != Staged.FOLDER) {
            frame.number(nanos(upload.modified()), 8);
            awaitsFirstPiece = true;
            upload.content().writeTo(appender);
            append(ByteBuffer.allocate(0));
        }
    }

    /** The protocol's times run from 1970 to 2262, and 0 stands for the present. */
    private static long nanos(@Nullable Instant time) {
        return time == null ? 0 : Math.max(1, FileTime.from(time).to(TimeUnit.NANOSECONDS));
    }

    private void append(ByteBuffer bytes) {
        if (awaitsFirstPiece) {
            int size = Math.min(bytes.remaining(), FRAME_SIZE);
            frame.number(size, 4).bytes(bytes, size);
            framedBytes += size;
            awaitsFirstPiece = false;
        }
        while (bytes.hasRemaining()) {
            flush();
            send.accept(FileRequest.CHUNK.start().bytes(bytes, FRAME_SIZE));
        }
    }

    void flush() {
        if (framedBytes > 0) {
            send.accept(frame);
            frame.clear();
            framedBytes = 0;
        }
    }
}
