package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.PatternList;
import io.codesandbox.project.ProjectView;
import io.codesandbox.sandbox.workspace.Batch;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.io.IOException;
import java.nio.file.Path;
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
                Optional<Path> exportRoot = folders.exports().flatMap(ExportFolder::root);
                workspace.inBatch(
                        request.overwrite(), job.report::passOver, batch -> job.copy(request, exportRoot, batch));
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

    private void copy(Request request, Optional<Path> exportRoot, Batch batch) {
        try (ImportedFiles imported = new ImportedFiles(project, recorder, exportRoot, call);
                ImportUpload upload = new ImportUpload(
                        project.folder(), workspace, batch, imported, request.overwrite(), report, call)) {
            ImportSelection selected = new ImportSelection(project, request, workspace.limits(), upload, report, call);
            selected.select();
            try (ImportedRepositories repositories = new ImportedRepositories(project, selected, report, call)) {
                List<Upload> gitFiles =
                        recorder.hasOwnRepositories() ? List.of() : repositories.uploads(workspace.capacity());
                for (WrittenFile result : upload.finish(gitFiles)) {
                    boolean written = result.status() != WriteStatus.EXISTS;
                    report.add(result, written ? imported.arrived(result.path(), workspace.imported()) : 0);
                }
            }
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
    }
}
