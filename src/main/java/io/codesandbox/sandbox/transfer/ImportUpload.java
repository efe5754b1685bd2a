package io.codesandbox.sandbox.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.ProjectView;
import io.codesandbox.project.Tracking;
import io.codesandbox.sandbox.workspace.Batch;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.Pipeline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * Sends what an import selects, as one batch. Small files go as they are found, so that the sandbox writes while the server
 * walks on. The others wait for the end of the walk, which may yet refuse the import.
 */
final class ImportUpload implements AutoCloseable {
    /** The share of the workspace that may be sent before the import is known to fit. */
    private static final int EARLY_SHARE = 8;

    /** An entry that the sandbox has been sent. */
    record Sent(
            WorkspacePath path,
            FileVersion version,
            @Nullable ObjectId blob) {}

    private record Found(WorkspacePath path, HostFile file) {
        Upload upload(WorkspaceFiles.Content content) {
            Staged withMode = file.type(null) == FileVersion.Type.EXECUTABLE ? Staged.EXECUTABLE : Staged.PLAIN_FILE;
            return new Upload(path, file.hasMode() ? withMode : Staged.FILE, content, "", file.modified());
        }
    }

    private record Read(Found found, Optional<HostFile.Content> content) {}

    private final HostFolder folder;
    private final Tracking tracking;
    private final ImportRecorder recorder;
    private final boolean overwrite;
    private final TransferReport report;
    private final CallContext call;
    private final TransferProgress progress;
    private final Batch batch;
    private final Pipeline<Found, Read> smallFiles;
    private final Pipeline<Read, Sent> bases;
    /** By path. The value is null for a folder, and for a file until it has been sent. */
    private final Map<String, @Nullable Sent> entries = new HashMap<>();

    private final List<Upload> waiting = new ArrayList<>();
    private final List<WrittenFile> results = new ArrayList<>();
    private long earlyRoom;

    ImportUpload(
            ProjectView project,
            Workspace workspace,
            ImportRecorder recorder,
            boolean overwrite,
            TransferReport report,
            CallContext call) {
        this.folder = project.folder().afresh(); // so that each folder is checked again as its files are read
        this.tracking = new Tracking(project);
        this.recorder = recorder;
        this.overwrite = overwrite;
        this.report = report;
        this.call = call;
        this.progress = new TransferProgress(call);
        this.batch = workspace.openBatch(overwrite, report::passOver);
        this.smallFiles =
                new Pipeline<>("import-read", 1, ImportUpload::readAtOnce, this::stage, call::throwIfCancelled);
        // Apart from the reading, which would otherwise wait while git's index is loaded.
        this.bases = new Pipeline<>("import-bases", 1, this::withBase, this::note, call::throwIfCancelled);
        this.earlyRoom = workspace.capacity() / EARLY_SHARE;
    }

    /** Whether this entry has been added, and not been found unreadable since. */
    boolean has(String path) {
        return entries.containsKey(path);
    }

    void addFolder(WorkspacePath path) {
        entries.put(path.value(), null);
        waiting.add(Upload.folder(path));
    }

    void addLink(WorkspacePath path, String target) {
        waiting.add(Upload.link(path, target));
        FileVersion version = FileVersion.of(FileVersion.Type.LINK, target.getBytes(UTF_8));
        entries.put(path.value(), new Sent(path, version, null));
    }

    /** For a plain file that has just been looked at. One that cannot be read is passed over, now or later. */
    void addFile(WorkspacePath path, HostFile file) throws IOException {
        boolean early = file.isSmall() && file.size() <= earlyRoom && folder.hasFoldersOf(path, file.place());
        entries.put(path.value(), null);
        Found found = new Found(path, file);
        if (early) {
            earlyRoom -= file.size();
            smallFiles.add(found, file.size());
        } else {
            putOff(found);
        }
    }

    private void putOff(Found found) {
        if (Files.isReadable(found.file().place())) {
            waiting.add(found.upload(sink -> readAndSend(found, sink)));
        } else {
            entries.remove(found.path().value());
            report.passOver(found.path(), HostFolder.unreadable(found.path()));
        }
    }

    private static Read readAtOnce(Found found) {
        return new Read(found, found.file().readAtOnce(null));
    }

    private void stage(List<Read> portion) {
        results.addAll(batch.stage(timed(uploadsOf(portion)), false));
    }

    /** A file that could not be read at once gets a more careful try at the end. */
    private List<Upload> uploadsOf(List<Read> files) {
        List<Upload> uploads = new ArrayList<>();
        for (Read read : files) {
            if (read.content().isPresent()) {
                uploads.add(read.found().upload(sink -> sendRead(read, sink)));
            } else {
                putOff(read.found());
            }
        }
        return uploads;
    }

    /** At the end of the walk. After this, {@link #has} is final. */
    void readRemainingSmallFiles() {
        waiting.addAll(uploadsOf(smallFiles.finish()));
    }

    /** Sends the rest and commits. Returns the results in name order, and those of {@code gitFiles} after them. */
    List<WrittenFile> finish(long totalBytes, List<Upload> gitFiles) {
        progress.expect(entries.size(), totalBytes);
        waiting.sort(Comparator.comparing(Upload::path)); // so that neighbours share their folders
        List<Upload> last = new ArrayList<>(timed(waiting));
        last.addAll(gitFiles);
        List<WrittenFile> ofGit = new ArrayList<>();
        batch.stage(last, true).forEach(result -> (has(result.path()) ? results : ofGit).add(result));
        note(bases.finish());
        results.sort(Comparator.comparing(WrittenFile::path));
        results.addAll(ofGit);
        batch.commit();
        return results;
    }

    /** Empty if that result's entry was left as it was, or is one of git's. */
    Optional<Sent> sentFor(WrittenFile result) {
        return result.status() == WriteStatus.EXISTS
                ? Optional.empty()
                : Optional.ofNullable(entries.get(result.path()));
    }

    /** A file that replaces one which the sandbox has edited gets the present time. */
    private List<Upload> timed(List<Upload> uploads) {
        Set<WorkspacePath> edited = overwrite
                ? recorder.editedAmong(uploads.stream().map(Upload::path).toList(), call)
                : Set.of();
        return edited.isEmpty()
                ? uploads
                : uploads.stream()
                        .map(upload -> edited.contains(upload.path()) ? upload.modifiedAt(null) : upload)
                        .toList();
    }

    private void sendRead(Read read, Consumer<ByteBuffer> sink) {
        sink.accept(ByteBuffer.wrap(read.content().orElseThrow().bytes().orElseThrow()));
        progress.add(1, read.found().file().size());
        bases.add(read, read.found().file().size());
    }

    private void readAndSend(Found found, Consumer<ByteBuffer> sink) {
        WorkspacePath path = found.path();
        HostFile file = found.file();
        Optional<ObjectId> blob = blobOf(found);
        boolean keeps = recorder.records() && blob.isEmpty() && file.size() <= ImportRecorder.MOST_KEPT;
        Consumer<ByteBuffer> counted = bytes -> {
            progress.add(0, bytes.remaining());
            sink.accept(bytes);
        };
        try {
            Optional<HostFile.Content> content = folder.hasFoldersOf(path, file.place())
                    ? file.read(null, keeps ? ImportRecorder.MOST_KEPT : 0, counted, call)
                    : Optional.empty();
            HostFile.Content whole = content.orElseThrow(() -> path.refusal(
                    ErrorCode.INVALID_REQUEST,
                    "changed while it was read, so nothing was copied",
                    "Try again, or exclude it."));
            entries.put(path.value(), withBase(path, whole, blob));
            progress.add(1, 0);
        } catch (IOException e) {
            throw HostFolder.failure(Import.FAILED, e);
        }
    }

    private synchronized Optional<ObjectId> blobOf(Found found) {
        return recorder.records() ? tracking.cleanBlob(found.path().value(), found.file()) : Optional.empty();
    }

    private Sent withBase(Read read) {
        return withBase(read.found().path(), read.content().orElseThrow(), blobOf(read.found()));
    }

    /** A later merge needs this content, from git or from the server. */
    private Sent withBase(WorkspacePath path, HostFile.Content content, Optional<ObjectId> blob) {
        if (recorder.records() && blob.isEmpty()) {
            recorder.keep(content);
        }
        return new Sent(path, content.version(), blob.orElse(null));
    }

    private void note(List<Sent> files) {
        files.forEach(file -> entries.put(file.path().value(), file));
    }

    /** Drops all that was sent, unless it was committed. */
    @Override
    public void close() {
        smallFiles.close();
        bases.close();
        batch.close();
    }
}
