package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.FileResults.Written;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Streams files from the import folder into a workspace, all or none. */
public final class Import {
    private static final String FAILED = "The import folder could not be read, so nothing was copied";

    private final HostFolder folder;
    private final TransferSelection selection;
    private final CallContext call;

    private Import(HostFolder folder, Workspace workspace, CallContext call) {
        this.folder = folder;
        this.selection = new TransferSelection(workspace, call);
        this.call = call;
    }

    public static Written run(
            Path source, List<WorkspacePath> paths, boolean overwrite, Workspace workspace, CallContext call) {
        try {
            Import job = new Import(HostFolder.open(source), workspace, call);
            for (WorkspacePath path : paths) {
                job.select(
                        path,
                        job.folder
                                .look(path)
                                .orElseThrow(() -> path.refusal(
                                        ErrorCode.FILE_NOT_FOUND,
                                        "does not exist in the import folder. Ask the user to put it there.")));
            }
            List<Upload> uploads = job.selection.files().entrySet().stream()
                    .sorted(Comparator.comparing(file -> file.getKey().value()))
                    .map(file -> Upload.file(
                            file.getKey(),
                            WorkspaceFiles.Staged.FILE,
                            sink -> job.stream(file.getKey(), file.getValue(), sink)))
                    .toList();
            return Written.of(workspace.upload(uploads, overwrite, (path, refusal) -> {
                throw refusal;
            }));
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
    }

    /** The depth is bounded by that of a valid path. */
    private void select(WorkspacePath path, BasicFileAttributes attributes) throws IOException {
        HostFolder.requirePlain(path, attributes);
        if (!attributes.isDirectory()) {
            selection.add(path, attributes.size());
            return;
        }
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder.resolve(path))) {
            for (Path child : children) {
                selection.visit();
                select(path.child(child.getFileName().toString()), HostFolder.attributes(child));
            }
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
    }

    private void stream(WorkspacePath path, long size, Consumer<ByteBuffer> sink) {
        try {
            folder.look(path); // again, since the files before this one took time
            if (!ConsistentFileReader.copy(folder.resolve(path), size, sink, call)) {
                throw path.refusal(
                        ErrorCode.INVALID_REQUEST, "changed while it was read, so nothing was copied. Try again.");
            }
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
    }
}
