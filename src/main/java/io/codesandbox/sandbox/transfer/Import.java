package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.PatternList;
import io.codesandbox.project.ProjectView;
import io.codesandbox.sandbox.transfer.ImportUpload.Sent;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Streams files from the import folder into a workspace, all or none. */
public final class Import {
    static final String FAILED = "The import folder could not be read, so nothing was copied";

    /** What a call asks for. */
    public record Request(List<WorkspacePath> paths, PatternList exclude, boolean overwrite) {}

    private final ProjectView project;
    private final Workspace workspace;
    private final ImportRecorder recorder;
    private final TransferReport report;
    private final CallContext call;
    private final List<Sent> files = new ArrayList<>();

    private Import(ProjectView project, Workspace workspace, ImportRecorder recorder, CallContext call) {
        this.project = project;
        this.workspace = workspace;
        this.recorder = recorder;
        this.report = new TransferReport(workspace.limits().transfers());
        this.call = call;
    }

    public static TransferReport.Result run(
            TransferFolders folders, Request asked, Workspace workspace, ImportRecorder recorder, CallContext call) {
        Request request = recorder.prepare(asked);
        try (ProjectView project = folders.imports().orElseThrow().open()) {
            Import job = new Import(project, workspace, recorder, call);
            try {
                job.copy(request);
                folders.exports().flatMap(ExportFolder::root).ifPresent(job::rememberFilesBelow);
                recorder.finished(request);
            } catch (SandboxException refusal) {
                throw refusal.code() == ErrorCode.WORKSPACE_LIMIT_EXCEEDED
                        ? LargestFolders.namedIn(refusal, project, request, call)
                        : refusal;
            }
            return job.report.result(null);
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
    }

    private void copy(Request request) throws IOException {
        try (ImportUpload upload = new ImportUpload(project, workspace, recorder, request.overwrite(), report, call)) {
            ImportSelection selected = new ImportSelection(project, request, workspace, upload, report, call);
            selected.select();
            try (ImportedRepositories repositories = new ImportedRepositories(project, selected, report, call)) {
                List<Upload> gitFiles =
                        recorder.hasOwnRepositories() ? List.of() : repositories.uploads(workspace.capacity());
                for (WrittenFile result : upload.finish(selected.totals().bytes(), gitFiles)) {
                    record(result, upload.sentFor(result));
                }
            }
        }
    }

    private void record(WrittenFile result, Optional<Sent> sent) {
        Optional<Sent> file = sent.filter(entry -> !entry.version().isLink());
        file.ifPresent(files::add);
        report.add(result, file.isPresent() ? file.get().version().size() : 0);
        if (recorder.records()) {
            sent.ifPresent(entry -> recorder.copied(entry.path(), entry.version(), Optional.ofNullable(entry.blob())));
        }
    }

    /** An export could replace these. */
    private void rememberFilesBelow(Path exportRoot) {
        Path root = project.folder().root();
        if (!root.startsWith(exportRoot) && !exportRoot.startsWith(root)) {
            return;
        }
        for (Sent file : files) {
            Path place = project.folder().resolve(file.path());
            if (place.startsWith(exportRoot)) {
                workspace
                        .imported()
                        .put(
                                HostFolder.slashed(exportRoot.relativize(place)),
                                file.version().content());
            }
        }
    }
}
