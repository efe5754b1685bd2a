package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFolder;
import io.codesandbox.sandbox.workspace.Obstacles;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.support.Fingerprint;
import io.codesandbox.support.Fingerprinter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes the files that a supervisor sends into the staging folder. */
final class ExportDownload implements WorkspaceFiles.Receiver, AutoCloseable {
    record Staged(Path file, Fingerprint content) {}

    private final ExportStaging staging;
    private final TransferReport report;
    private final TransferProgress progress;
    private final Map<WorkspacePath, Staged> arrived = new HashMap<>();
    private Path file;
    private Fingerprinter content = new Fingerprinter();
    private @Nullable FileChannel channel;

    ExportDownload(ExportStaging staging, TransferReport report, TransferProgress progress) throws IOException {
        this.staging = staging;
        this.report = report;
        this.progress = progress;
        this.file = staging.newFile();
    }

    @Override
    public void bytes(WorkspacePath path, ByteBuffer piece) {
        progress.add(0, piece.remaining());
        content.add(piece);
        try {
            while (piece.hasRemaining()) {
                open().write(piece);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void end(WorkspacePath path, boolean whole) {
        progress.add(1, 0);
        Staged staged = new Staged(file, content.result());
        try {
            open().close();
            file = staging.newFile();
        } catch (IOException e) {
            throw failure(e);
        }
        if (whole) {
            arrived.put(path, staged);
        } else {
            report.passOver(path, Obstacles.changing(path));
        }
        channel = null;
        content = new Fingerprinter();
    }

    private FileChannel open() throws IOException {
        if (channel == null) {
            channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        }
        return channel;
    }

    private static SandboxException failure(IOException cause) {
        return HostFolder.failure("The export folder could not be written, so nothing was copied", cause);
    }

    Optional<Staged> find(WorkspacePath path) {
        return Optional.ofNullable(arrived.get(path));
    }

    @Override
    public void close() throws IOException {
        if (channel != null) {
            channel.close();
        }
    }
}
