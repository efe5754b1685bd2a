package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.ConsistentFileReader;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.PatternList;
import io.codesandbox.project.ProjectView;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.HostFingerprints.Fingerprint;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Streams files from the import folder into a workspace, all or none. */
public final class Import {
    static final String FAILED = "The import folder could not be read, so nothing was copied";

    /** What a call asks for. */
    public record Request(List<WorkspacePath> paths, PatternList exclude, boolean overwrite) {}

    private final HostFolder folder;
    private final Workspace workspace;
    private final TransferReport report;
    private final CallContext call;
    private final Map<String, Long> sizes = new HashMap<>();
    private final Map<Path, Fingerprint> fingerprints = new HashMap<>();

    private Import(HostFolder folder, Workspace workspace, TransferReport report, CallContext call) {
        this.folder = folder;
        this.workspace = workspace;
        this.report = report;
        this.call = call;
    }

    public static TransferReport.Result run(
            TransferFolders folders, Request request, Workspace workspace, CallContext call) {
        TransferReport report = new TransferReport(workspace.limits().lenient());
        try (ProjectView project = folders.imports().orElseThrow().open()) {
            ImportSelection selected = new ImportSelection(project, request, workspace, report, call);
            try (ImportedRepositories repositories = new ImportedRepositories(project, selected, report, call)) {
                selected.select();
                Import job = new Import(project.folder().afresh(), workspace, report, call);
                job.copy(selected, repositories.uploads(workspace.capacity()), request.overwrite());
                folders.exports().flatMap(ExportFolder::root).ifPresent(job::rememberFilesBelow);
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
        List<Upload> uploads = new ArrayList<>();
        for (Upload upload : selected.uploads().values()) {
            boolean isFile = upload.what() != Staged.LINK && upload.what() != Staged.FOLDER;
            uploads.add(
                    isFile
                            ? Upload.file(upload.path(), upload.what(), sink -> send(upload.path(), sink, progress))
                                    .modifiedAt(upload.modified())
                            : upload);
        }
        uploads.addAll(gitFiles);
        for (WrittenFile file : workspace.upload(uploads, overwrite, report::passOver)) {
            report.add(file, sizes.getOrDefault(file.path(), 0L));
        }
    }

    private void send(WorkspacePath path, Consumer<ByteBuffer> sink, TransferProgress progress) {
        Path file = folder.resolve(path);
        Fingerprinter content = new Fingerprinter();
        Consumer<ByteBuffer> counted = bytes -> {
            content.add(bytes);
            progress.add(0, bytes.remaining());
            sink.accept(bytes);
        };
        try {
            if (!folder.hasFoldersOf(path, file)
                    || !ConsistentFileReader.copy(file, workspace.capacity(), counted, call)) {
                throw path.refusal(
                        ErrorCode.INVALID_REQUEST,
                        "changed while it was read, so nothing was copied. Try again, or exclude it.");
            }
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
        progress.add(1, 0);
        sizes.put(path.value(), content.result().size());
        fingerprints.put(file, content.result());
    }

    /** An export could replace these. */
    private void rememberFilesBelow(Path exportRoot) {
        fingerprints.forEach((file, content) -> {
            if (file.startsWith(exportRoot)) {
                workspace.imported().put(HostFolder.slashed(exportRoot.relativize(file)), content);
            }
        });
    }
}
