package io.codesandbox.sandbox.workspace;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Status;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which entries of one portion of a batch will be written, given what is at their paths. */
final class BatchPlan {
    private final boolean overwrite;
    private final List<WrittenFile> results = new ArrayList<>();
    private final List<Upload> uploads = new ArrayList<>();
    private final Set<String> newFolders;
    private int newFiles;

    /** {@code newFolders}: gets the folders that the writes will add. */
    BatchPlan(boolean overwrite, Set<String> newFolders) {
        this.newFolders = newFolders;
        this.overwrite = overwrite;
    }

    static void requireCompatible(List<WorkspacePath> paths) {
        Set<String> files = new HashSet<>();
        for (WorkspacePath path : paths) {
            if (!files.add(path.value())) {
                throw path.refusal(
                        ErrorCode.INVALID_REQUEST, "repeats an earlier path of this request", "Send each file once.");
            }
        }
        for (WorkspacePath path : paths) {
            if (path.lineage().stream().filter(files::contains).count() > 1) {
                throw path.refusal(
                        ErrorCode.INVALID_PATH, "leads through another file of this request", "Rename one of them.");
            }
        }
    }

    /** Throws, and adds nothing, if something is in the entry's way. A folder gets no result. */
    void add(Upload upload, Status status) {
        WorkspacePath path = upload.path();
        Kind kind = status.kind();
        boolean folder = upload.what() == Staged.FOLDER;
        if (kind == Kind.BELOW_FILE || (folder && kind == Kind.FILE)) {
            throw path.refusal(
                    ErrorCode.INVALID_PATH,
                    "leads through an existing file",
                    "Delete that file, or choose another path.");
        }
        boolean sameSort = folder ? kind == Kind.DIRECTORY : upload.what() == Staged.LINK && kind == Kind.OTHER;
        if (!sameSort) {
            Obstacles.refuseAllButFiles(path, kind);
        }
        WriteStatus result = WriteStatus.of(kind != Kind.MISSING, overwrite);
        if (!folder) {
            results.add(new WrittenFile(path.value(), result));
        }
        if (result != WriteStatus.EXISTS) {
            uploads.add(upload);
            noteNewFolders(path, folder, status);
            newFiles += !folder && kind == Kind.MISSING ? 1 : 0;
        }
    }

    private void noteNewFolders(WorkspacePath path, boolean isFolder, Status status) {
        // Most files of a large batch lie beside an earlier one.
        if (isFolder || !newFolders.contains(WorkspacePath.parentOf(path.value()))) {
            List<String> lineage = path.lineage();
            int folders = isFolder ? lineage.size() : lineage.size() - 1;
            newFolders.addAll(lineage.subList(Math.min(status.existing(), folders), folders));
        }
    }

    /** Links too. */
    int newFiles() {
        return newFiles;
    }

    List<WrittenFile> results() {
        return results;
    }

    List<Upload> uploads() {
        return uploads;
    }
}
