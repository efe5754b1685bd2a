package io.codesandbox.sandbox.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.PatternList;
import io.codesandbox.project.ProjectView;
import io.codesandbox.project.Tracking;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.jgit.lib.ObjectId;

/** Streams files from the import folder into a workspace, all or none. */
public final class Import {
    static final String FAILED = "The import folder could not be read, so nothing was copied";

    /** What a call asks for. */
    public record Request(List<WorkspacePath> paths, PatternList exclude, boolean overwrite) {}

    private record Sent(Path file, FileVersion version, Optional<ObjectId> blob) {}

    private final HostFolder folder;
    private final Tracking tracking;
    private final Workspace workspace;
    private final ImportRecorder recorder;
    private final TransferReport report;
    private final CallContext call;
    private final Map<String, Sent> sent = new HashMap<>();

    private Import(
            ProjectView project,
            Workspace workspace,
            ImportRecorder recorder,
            TransferReport report,
            CallContext call) {
        this.folder = project.folder().afresh(); // since the selection took time
        this.tracking = new Tracking(project);
        this.workspace = workspace;
        this.recorder = recorder;
        this.report = report;
        this.call = call;
    }

    public static TransferReport.Result run(
            TransferFolders folders, Request asked, Workspace workspace, ImportRecorder recorder, CallContext call) {
        Request request = recorder.prepare(asked);
        TransferReport report = new TransferReport(workspace.limits().transfers());
        try (ProjectView project = folders.imports().orElseThrow().open()) {
            ImportSelection selected = new ImportSelection(project, request, workspace, report, call);
            try (ImportedRepositories repositories = new ImportedRepositories(project, selected, report, call)) {
                selected.select();
                List<Upload> gitFiles =
                        recorder.hasOwnRepositories() ? List.of() : repositories.uploads(workspace.capacity());
                Import job = new Import(project, workspace, recorder, report, call);
                job.copy(selected, gitFiles, request.overwrite());
                folders.exports().flatMap(ExportFolder::root).ifPresent(job::rememberFilesBelow);
                recorder.finished(request);
            } catch (SandboxException refusal) {
                throw refusal.code() == ErrorCode.WORKSPACE_LIMIT_EXCEEDED
                        ? LargestFolders.namedIn(refusal, project, request, call)
                        : refusal;
            }
            return report.result(null);
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
    }

    private void copy(ImportSelection selected, List<Upload> gitFiles, boolean overwrite) {
        TransferProgress progress = new TransferProgress(
                call, selected.uploads().size(), selected.totals().bytes());
        Set<WorkspacePath> edited = overwrite
                ? recorder.editedAmong(
                        selected.uploads().values().stream().map(Upload::path).toList(), call)
                : Set.of();
        List<Upload> uploads = new ArrayList<>();
        for (Upload upload : selected.uploads().values()) {
            WorkspacePath path = upload.path();
            HostFile file = selected.fileAt(path);
            uploads.add(
                    file == null
                            ? upload
                            : Upload.file(path, upload.what(), sink -> send(path, file, sink, progress))
                                    .modifiedAt(edited.contains(path) ? null : file.modified()));
        }
        uploads.addAll(gitFiles);
        for (WrittenFile written : workspace.upload(uploads, overwrite, report::passOver)) {
            Sent file = sent.get(written.path());
            report.add(written, file == null ? 0 : file.version().size());
            Upload upload = selected.uploads().get(written.path());
            if (recorder.records() && upload != null && written.status() != WriteStatus.EXISTS) {
                recorder.copied(
                        upload.path(),
                        file == null
                                ? FileVersion.of(
                                        FileVersion.Type.LINK,
                                        upload.linkTarget().getBytes(UTF_8))
                                : file.version(),
                        file == null ? Optional.empty() : file.blob());
            }
        }
    }

    private void send(WorkspacePath path, HostFile file, Consumer<ByteBuffer> sink, TransferProgress progress) {
        Optional<ObjectId> blob = recorder.records() ? tracking.cleanBlob(path.value(), file) : Optional.empty();
        Consumer<ByteBuffer> counted = bytes -> {
            progress.add(0, bytes.remaining());
            sink.accept(bytes);
        };
        try {
            Optional<HostFile.Content> content = folder.hasFoldersOf(path, file.place())
                    ? file.read(
                            null,
                            recorder.records() && blob.isEmpty() && file.size() <= ImportRecorder.MOST_KEPT
                                    ? ImportRecorder.MOST_KEPT
                                    : 0,
                            counted,
                            call)
                    : Optional.empty();
            recorder.keep(content.orElseThrow(() -> path.refusal(
                    ErrorCode.INVALID_REQUEST,
                    "changed while it was read, so nothing was copied",
                    "Try again, or exclude it.")));
            sent.put(path.value(), new Sent(file.place(), content.get().version(), blob));
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
        progress.add(1, 0);
    }

    /** An export could replace these. */
    private void rememberFilesBelow(Path exportRoot) {
        for (Sent file : sent.values()) {
            if (file.file().startsWith(exportRoot)) {
                workspace
                        .imported()
                        .put(
                                HostFolder.slashed(exportRoot.relativize(file.file())),
                                file.version().content());
            }
        }
    }
}
