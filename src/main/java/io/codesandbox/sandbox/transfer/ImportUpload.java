package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.HostFolder;
import io.codesandbox.sandbox.workspace.Batch;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.Pipeline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Sends what an import selects, as one batch. Small files go as they are found, so that the sandbox writes while the server
 * walks on. The others wait for the end of the walk, which may yet refuse the import.
 */
final class ImportUpload implements AutoCloseable {
    /** The share of the workspace that may be sent before the import is known to fit. */
    private static final int EARLY_SHARE = 8;

    private record Found(WorkspacePath path, HostFile file) {
        Upload upload(WorkspaceFiles.Content content) {
            Staged what =
                    file.hasMode() ? Staged.withMode(file.type(null) == FileVersion.Type.EXECUTABLE) : Staged.FILE;
            return new Upload(path, what, content, "", file.modified());
        }
    }

    private record Read(Found found, Optional<HostFile.Content> content) {}

    /** Each has the folders checked again as their files are read: one for this thread, and one for the reading one. */
    private final HostFolder folder;

    private final HostFolder readersFolder;
    private final ImportedFiles imported;
    private final boolean overwrite;
    private final TransferSelection totals;
    private final TransferReport report;
    private final CallContext call;
    private final TransferProgress progress;
    private final Batch batch;
    private final Pipeline<Found, Read> smallFiles;
    private final Set<String> paths = new HashSet<>();
    private final List<Upload> waiting = new ArrayList<>();
    private final List<WrittenFile> results = new ArrayList<>();
    private long earlyRoom;

    ImportUpload(
            HostFolder source,
            Workspace workspace,
            Batch batch,
            ImportedFiles imported,
            boolean overwrite,
            TransferReport report,
            CallContext call) {
        this.folder = source.afresh();
        this.readersFolder = source.afresh();
        this.imported = imported;
        this.overwrite = overwrite;
        this.totals = new TransferSelection(workspace, call);
        this.report = report;
        this.call = call;
        this.progress = new TransferProgress(call);
        this.batch = batch;
        this.smallFiles = new Pipeline<>("import-read", 1, this::readAtOnce, this::stage, call::throwIfCancelled);
        this.earlyRoom = workspace.capacity() / EARLY_SHARE;
    }

    /** Whether this entry has been added, and not been found unreadable since. */
    boolean has(String path) {
        return paths.contains(path);
    }

    TransferSelection totals() {
        return totals;
    }

    void addFolder(WorkspacePath path) {
        count(path, 0);
        waiting.add(Upload.folder(path));
    }

    void addLink(WorkspacePath path, String target) {
        count(path, 0);
        waiting.add(Upload.link(path, target));
        imported.addLink(path, target);
    }

    /** For a plain file that has just been looked at. A small one that is unreadable is found out, and passed over, later. */
    void addFile(WorkspacePath path, HostFile file) {
        Found found = new Found(path, file);
        if (file.isSmall() && file.size() <= earlyRoom) {
            count(path, file.size());
            earlyRoom -= file.size();
            smallFiles.add(found, file.size());
        } else if (isUnreadable(file.place())) {
            throw HostFolder.unreadable(path);
        } else {
            count(path, file.size());
            putOff(found);
        }
    }

    private void count(WorkspacePath path, long size) {
        totals.count(path, size);
        paths.add(path.value());
    }

    private static boolean isUnreadable(Path file) {
        return !Files.isReadable(file) && Files.exists(file, LinkOption.NOFOLLOW_LINKS);
    }

    private void putOff(Found found) {
        waiting.add(found.upload(sink -> readAndSend(found, sink)));
    }

    /** On the reading thread. Whatever is amiss, the more careful reading at the end names it. */
    private Read readAtOnce(Found found) {
        try {
            boolean reached =
                    readersFolder.hasFoldersOf(found.path(), found.file().place());
            return new Read(found, reached ? found.file().readAtOnce(null) : Optional.empty());
        } catch (IOException | SandboxException e) {
            return new Read(found, Optional.empty());
        }
    }

    private void stage(List<Read> portion) {
        results.addAll(batch.stage(withNewTimesIfEdited(uploadsOf(portion)), false));
    }

    private List<Upload> uploadsOf(List<Read> files) {
        List<Upload> uploads = new ArrayList<>();
        for (Read read : files) {
            Found found = read.found();
            if (read.content().isPresent()) {
                uploads.add(found.upload(sink -> send(found, read.content().orElseThrow(), sink)));
            } else if (isUnreadable(found.file().place())) {
                paths.remove(found.path().value());
                totals.takeBack(found.file().size());
                report.passOver(found.path(), HostFolder.unreadable(found.path()));
            } else {
                putOff(found);
            }
        }
        return uploads;
    }

    /** At the end of the walk. After this, {@link #has} is final. */
    void readRemainingSmallFiles() {
        waiting.addAll(uploadsOf(smallFiles.finish()));
    }

    /** Sends the rest and commits. Returns the results in name order, and those of {@code gitFiles} after them. */
    List<WrittenFile> finish(List<Upload> gitFiles) {
        progress.expect(paths.size(), totals.bytes());
        waiting.sort(Comparator.comparing(Upload::path)); // so that neighbours share their folders
        List<Upload> last = new ArrayList<>(withNewTimesIfEdited(waiting));
        last.addAll(gitFiles);
        List<WrittenFile> ofGit = new ArrayList<>();
        batch.stage(last, true).forEach(result -> (has(result.path()) ? results : ofGit).add(result));
        imported.finishAdding();
        results.sort(Comparator.comparing(WrittenFile::path));
        results.addAll(ofGit);
        batch.commit();
        return results;
    }

    /** A file that replaces one which the sandbox has edited gets the present time. */
    private List<Upload> withNewTimesIfEdited(List<Upload> uploads) {
        if (!overwrite) {
            return uploads;
        }
        Set<WorkspacePath> edited = imported.recorder()
                .editedAmong(uploads.stream().map(Upload::path).toList(), call);
        return uploads.stream()
                .map(upload -> edited.contains(upload.path()) ? upload.modifiedAt(null) : upload)
                .toList();
    }

    private void send(Found found, HostFile.Content content, Consumer<ByteBuffer> sink) {
        sink.accept(ByteBuffer.wrap(content.bytes().orElseThrow()));
        progress.add(1, content.version().size());
        imported.addFile(found.path(), found.file(), content);
    }

    private void readAndSend(Found found, Consumer<ByteBuffer> sink) {
        WorkspacePath path = found.path();
        HostFile file = found.file();
        Consumer<ByteBuffer> counted = bytes -> {
            progress.add(0, bytes.remaining());
            sink.accept(bytes);
        };
        try {
            Optional<HostFile.Content> content = folder.hasFoldersOf(path, file.place())
                    ? file.read(null, imported.bytesToKeep(path, file), counted, call)
                    : Optional.empty();
            imported.addFile(
                    path,
                    file,
                    content.orElseThrow(() -> path.refusal(
                            ErrorCode.INVALID_REQUEST,
                            "changed while it was read, so nothing was copied",
                            "Try again, or exclude it.")));
            progress.add(1, 0);
        } catch (IOException e) {
            throw HostFolder.failure(Import.FAILED, e);
        }
    }

    @Override
    public void close() {
        smallFiles.close();
    }
}
