package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFolder;
import io.codesandbox.sandbox.transfer.staging.ExportStaging;
import io.codesandbox.sandbox.transfer.staging.NewFolders;
import io.codesandbox.sandbox.workspace.Obstacles;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.support.Fingerprint;
import io.codesandbox.support.Fingerprinter;
import io.codesandbox.support.Pipeline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes the files that a supervisor sends into the staging folder. */
final class ExportDownload implements WorkspaceFiles.Receiver, AutoCloseable {
    record Staged(Path file, Fingerprint content) {}

    private record Open(Path file, FileChannel channel) {}

    /** A file that came in one piece. */
    private record Small(WorkspacePath path, Staged staged, ByteBuffer bytes) {}

    private record Tried(Small file, boolean written) {}

    private interface PlaceUse<T> {
        T at(Path file) throws IOException;
    }

    /** Making files is most of an export's time, and a file system can make them side by side in different folders. */
    private static final int WRITERS = 2;

    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final ExportStaging staging;
    private final NewFolders newFolders;
    private final TransferReport report;
    private final TransferProgress progress;
    private final Map<WorkspacePath, Staged> arrived = new HashMap<>();
    private final Pipeline<Small, Tried> smallFiles;
    /** The last piece that came. It is written when it is known whether more follow. */
    private ByteBuffer heldPiece = NOTHING;

    private Fingerprinter content = new Fingerprinter();
    private @Nullable Open current;

    ExportDownload(
            ExportStaging staging,
            NewFolders newFolders,
            TransferReport report,
            TransferProgress progress,
            CallContext call) {
        this.newFolders = newFolders;
        this.staging = staging;
        this.report = report;
        this.progress = progress;
        this.smallFiles =
                new Pipeline<>("export-write", WRITERS, ExportDownload::tryToWrite, this::note, call::throwIfCancelled);
    }

    @Override
    public void bytes(WorkspacePath path, ByteBuffer piece) {
        progress.add(0, piece.remaining());
        content.add(piece);
        try {
            if (heldPiece.hasRemaining()) {
                write(open(path).channel(), heldPiece);
            }
        } catch (IOException e) {
            throw failure(e);
        }
        heldPiece = piece;
    }

    @Override
    public void end(WorkspacePath path, boolean whole) {
        progress.add(1, 0);
        try {
            if (!whole) {
                close(current);
                newFolders.takeApart(path);
                report.passOver(path, Obstacles.changing(path));
            } else {
                Optional<Path> place = current == null ? inNewFolder(path, file -> file) : Optional.empty();
                if (place.isPresent()) {
                    // A copy, since a piece holds on to the whole frame that it came in.
                    ByteBuffer bytes = ByteBuffer.allocate(heldPiece.remaining())
                            .put(heldPiece.duplicate())
                            .flip();
                    smallFiles.add(
                            new Small(path, new Staged(place.get(), content.result()), bytes), bytes.remaining());
                } else {
                    complete(path, open(path), heldPiece, content.result());
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
        current = null;
        heldPiece = NOTHING;
        content = new Fingerprinter();
    }

    /** Returns when all that has come is on the disk. */
    void finish() {
        note(smallFiles.finish());
    }

    private void complete(WorkspacePath path, Open file, ByteBuffer lastPiece, Fingerprint whole) throws IOException {
        try (FileChannel channel = file.channel()) {
            write(channel, lastPiece);
        }
        arrived.put(path, new Staged(file.file(), whole));
    }

    /** On the threads of {@link #smallFiles}. */
    private static Tried tryToWrite(Small file) {
        try (FileChannel channel = create(file.staged().file()).channel()) {
            write(channel, file.bytes());
            return new Tried(file, true);
        } catch (FileSystemException nameRefused) {
            return new Tried(file, false);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void note(List<Tried> portion) {
        try {
            for (Tried tried : portion) {
                Small file = tried.file();
                if (tried.written()) {
                    arrived.put(file.path(), file.staged());
                } else {
                    newFolders.takeApart(file.path());
                    complete(
                            file.path(),
                            create(staging.newFile()),
                            file.bytes(),
                            file.staged().content());
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static void write(FileChannel channel, ByteBuffer bytes) throws IOException {
        ByteBuffer rest = bytes.duplicate();
        while (rest.hasRemaining()) {
            channel.write(rest);
        }
    }

    private Open open(WorkspacePath path) throws IOException {
        if (current == null) {
            Optional<Open> inTree = inNewFolder(path, ExportDownload::create);
            current = inTree.isPresent() ? inTree.get() : create(staging.newFile());
        }
        return current;
    }

    /** Empty if the path lies in no new folder, or if the file system takes two names for one or forbids one. */
    private <T> Optional<T> inNewFolder(WorkspacePath path, PlaceUse<T> use) throws IOException {
        try {
            Optional<Path> place = newFolders.makePlaceFor(path);
            return place.isPresent() ? Optional.of(use.at(place.get())) : Optional.empty();
        } catch (FileSystemException nameRefused) {
            newFolders.takeApart(path);
            return Optional.empty();
        }
    }

    private static Open create(Path file) throws IOException {
        return new Open(file, FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
    }

    private static SandboxException failure(IOException cause) {
        return HostFolder.failure("The export folder could not be written, so nothing was copied", cause);
    }

    Optional<Staged> find(WorkspacePath path) {
        return Optional.ofNullable(arrived.get(path));
    }

    @Override
    public void close() throws IOException {
        smallFiles.close();
        close(current);
    }

    private static void close(@Nullable Open file) throws IOException {
        if (file != null) {
            file.channel().close();
        }
    }
}
