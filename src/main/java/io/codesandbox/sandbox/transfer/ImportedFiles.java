package io.codesandbox.sandbox.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.ProjectView;
import io.codesandbox.project.Tracking;
import io.codesandbox.sandbox.workspace.HostFingerprints;
import io.codesandbox.support.Pipeline;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * What an import has sent, for the session's records. A later merge needs each file's content, from git or from the server.
 * That is seen to on another thread, so that the import goes on while git's index is loaded.
 */
final class ImportedFiles implements AutoCloseable {
    private record Passed(WorkspacePath path, HostFile file, HostFile.Content content) {}

    /** {@code inExportFolder}: its source's path there, if an export could replace that. */
    private record Sent(
            WorkspacePath path,
            FileVersion version,
            @Nullable ObjectId blob,
            @Nullable String inExportFolder) {}

    private final Tracking tracking;
    private final ImportRecorder recorder;
    private final Optional<Path> exportRoot;
    private final Pipeline<Passed, Sent> passed;
    private final Map<String, Sent> sent = new HashMap<>();

    ImportedFiles(ProjectView project, ImportRecorder recorder, Optional<Path> exportRoot, CallContext call) {
        this.tracking = new Tracking(project);
        this.recorder = recorder;
        this.exportRoot = exportRoot;
        this.passed = new Pipeline<>("import-record", 1, this::keepForMerges, this::note, call::throwIfCancelled);
    }

    ImportRecorder recorder() {
        return recorder;
    }

    /** How many of this file's bytes {@link #addFile} needs. */
    long bytesToKeep(WorkspacePath path, HostFile file) {
        boolean needed = recorder.records()
                && file.size() <= ImportRecorder.MOST_KEPT
                && blobOf(path, file).isEmpty();
        return needed ? ImportRecorder.MOST_KEPT : 0;
    }

    void addLink(WorkspacePath path, String target) {
        sent.put(
                path.value(),
                new Sent(path, FileVersion.of(FileVersion.Type.LINK, target.getBytes(UTF_8)), null, null));
    }

    void addFile(WorkspacePath path, HostFile file, HostFile.Content content) {
        passed.add(
                new Passed(path, file, content),
                content.bytes().isPresent() ? content.version().size() : 0);
    }

    /** Before the import is committed, since this can fail. */
    void finishAdding() {
        note(passed.finish());
    }

    private Sent keepForMerges(Passed entry) {
        Optional<ObjectId> blob = recorder.records() ? blobOf(entry.path(), entry.file()) : Optional.empty();
        if (recorder.records() && blob.isEmpty()) {
            recorder.keep(entry.content());
        }
        return new Sent(
                entry.path(),
                entry.content().version(),
                blob.orElse(null),
                inExportFolder(entry.file().place()));
    }

    private @Nullable String inExportFolder(Path place) {
        return exportRoot.isPresent() && place.startsWith(exportRoot.get())
                ? HostFolder.slashed(exportRoot.get().relativize(place))
                : null;
    }

    /** Both threads ask, and {@link Tracking} is for one at a time. */
    private synchronized Optional<ObjectId> blobOf(WorkspacePath path, HostFile file) {
        return tracking.cleanBlob(path.value(), file);
    }

    private void note(List<Sent> files) {
        files.forEach(file -> sent.put(file.path().value(), file));
    }

    /** Records an entry that is now in the workspace, and returns its size. That is 0 for a link, and for a file of git's. */
    long arrived(String path, HostFingerprints sources) {
        Sent entry = sent.get(path);
        if (entry == null) {
            return 0;
        }
        if (recorder.records()) {
            recorder.copied(entry.path(), entry.version(), Optional.ofNullable(entry.blob()));
        }
        if (entry.inExportFolder() != null) {
            sources.put(entry.inExportFolder(), entry.version().content());
        }
        return entry.version().isLink() ? 0 : entry.version().size();
    }

    @Override
    public void close() {
        passed.close();
    }
}
