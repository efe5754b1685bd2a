package io.codesandbox.sandbox.transfer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.transfer.ExportDownload.Staged;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.HostFingerprints.Fingerprint;
import io.codesandbox.sandbox.workspace.Obstacles;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Entry;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Streams files from a workspace into the export folder. All are staged there first and then renamed into place, so no
 * partial file is ever seen. They are new files, so none is executable unless it goes back onto its own executable
 * source; dot-files, which tools obey unasked, stay behind.
 */
public final class Export {
    /** What a call asks for. */
    public record Request(List<WorkspacePath> paths, boolean overwrite) {}

    private final Request request;
    private final Workspace workspace;
    private final TransferSelection selection;
    private final TransferReport report;
    private final CallContext call;
    private HostFolder folder;
    private @Nullable Path writableFolder;
    private int hidden;

    private Export(HostFolder folder, Request request, Workspace workspace, CallContext call) {
        this.folder = folder;
        this.request = request;
        this.workspace = workspace;
        this.selection = new TransferSelection(workspace, call);
        this.report = new TransferReport(workspace.limits().lenient());
        this.call = call;
    }

    public static TransferReport.Result run(
            ExportFolder target, Request request, Workspace workspace, CallContext call) {
        try {
            Export job = new Export(target.open(), request, workspace, call);
            for (WorkspacePath path : request.paths()) {
                try {
                    job.select(path);
                } catch (SandboxException refusal) {
                    job.report.passOver(path, refusal);
                }
            }
            job.copy(job.plan());
            if (job.hidden > 0) {
                job.report.hint(job.hidden + " dot-files or entries of dot-folders were left out.");
            }
            return job.report.result(target.location());
        } catch (IOException e) {
            throw HostFolder.failure(
                    "The export folder could not be written; some files may have arrived, each of them whole", e);
        }
    }

    private void select(WorkspacePath named) {
        Kind kind = workspace.stat(named).kind();
        WorkspacePath path =
                kind == Kind.FILE || kind == Kind.DIRECTORY || kind == Kind.OTHER ? named.asFound() : named;
        ExportNames.requireExportable(path);
        if (kind != Kind.DIRECTORY) {
            selection.add(path, workspace.requireFile(path));
            return;
        }
        WorkspaceFiles.Listing listing = listAll(path);
        if (listing.truncated()) {
            throw incomplete(listing);
        }
        for (Entry entry : listing.entries()) {
            selection.visit();
            try {
                selectBelow(path, entry);
            } catch (SandboxException refusal) {
                report.passOver(path, path.below(entry.path()), refusal);
            }
        }
    }

    private WorkspaceFiles.Listing listAll(WorkspacePath top) {
        WorkspaceFiles.Listing listing =
                workspace.files().list(top, WorkspacePath.MAX_DEPTH, selection.room(), List.of());
        return listing.truncated() && selection.grow() ? listAll(top) : listing;
    }

    private SandboxException incomplete(WorkspaceFiles.Listing listing) {
        if (listing.entries().size() >= workspace.maxEntries()) {
            return TransferSelection.tooMuch(workspace.maxEntries() + " files and folders");
        }
        long nameChars = listing.entries().stream()
                .mapToLong(entry -> entry.path().length())
                .sum();
        return nameChars > WorkspacePath.MAX_CHARS_PER_CALL / 2
                ? TransferSelection.tooManyNames()
                : new SandboxException(
                        ErrorCode.INVALID_REQUEST,
                        "A background job moved or locked a folder while it was listed. Try again, or stop the job first.");
    }

    private void selectBelow(WorkspacePath top, Entry entry) {
        if (ExportNames.isHidden(entry.path())) {
            if (!workspace.limits().lenient()) {
                hidden++;
            } else if (!ExportNames.isHidden(
                    entry.path().substring(0, entry.path().lastIndexOf('/') + 1))) {
                report.skip(top.below(entry.path()), "has a name that starts with a dot, and those are never exported");
            }
            return;
        }
        WorkspacePath path = top.child(entry.path());
        if (entry.kind() == Kind.FILE) {
            ExportNames.requireExportable(path);
            selection.add(path, entry.size());
        } else if (entry.kind() != Kind.DIRECTORY) {
            throw Obstacles.unsafe(path);
        }
    }

    private Map<WorkspacePath, WriteStatus> plan() throws IOException {
        Map<WorkspacePath, WriteStatus> plan = new LinkedHashMap<>();
        for (WorkspacePath path : selection.files().keySet()) {
            try {
                WriteStatus status = WriteStatus.of(existingFile(path).isPresent(), request.overwrite());
                if (status != WriteStatus.EXISTS) {
                    requireWritableFolder(path);
                }
                plan.put(path, status);
            } catch (SandboxException refusal) {
                report.passOver(path, refusal);
            }
        }
        return plan;
    }

    private Optional<BasicFileAttributes> existingFile(WorkspacePath path) throws IOException {
        Optional<BasicFileAttributes> existing = folder.look(path);
        existing.ifPresent(attributes -> HostFolder.requirePlain(path, attributes));
        if (existing.filter(BasicFileAttributes::isDirectory).isPresent()) {
            throw path.refusal(ErrorCode.INVALID_PATH, "is a directory in the export folder. Choose another name.");
        }
        return existing;
    }

    private void requireWritableFolder(WorkspacePath path) {
        Path parent = requireNonNull(folder.resolve(path).getParent());
        if (parent.equals(writableFolder)) {
            return;
        }
        Path nearest = parent;
        while (!Files.exists(nearest)) {
            nearest = requireNonNull(nearest.getParent());
        }
        if (!Files.isWritable(nearest)) {
            throw path.refusal(
                    ErrorCode.INVALID_PATH, "would go into a read-only part of the export folder. Nothing was copied.");
        }
        writableFolder = parent;
    }

    private void copy(Map<WorkspacePath, WriteStatus> plan) throws IOException {
        List<WorkspacePath> wanted = plan.keySet().stream()
                .filter(path -> plan.get(path) != WriteStatus.EXISTS)
                .toList();
        TransferProgress progress = new TransferProgress(
                call, wanted.size(), wanted.stream().mapToLong(selection::size).sum());
        try (ExportStaging staging = new ExportStaging(folder);
                ExportDownload download = new ExportDownload(staging, report, progress)) {
            workspace.files().fetch(wanted, workspace.capacity(), download);
            if (!call.settle()) {
                throw CallContext.cancellation();
            }
            folder = folder.afresh(); // since the download took time
            for (WorkspacePath path : plan.keySet()) {
                Optional<Staged> staged = download.find(path);
                if (staged.isPresent()) {
                    placeOrPassOver(path, staged.get(), plan.get(path) == WriteStatus.OVERWRITTEN, staging);
                } else if (plan.get(path) == WriteStatus.EXISTS) {
                    report.add(new WrittenFile(path.value(), WriteStatus.EXISTS), 0);
                }
            }
        }
    }

    private void placeOrPassOver(WorkspacePath path, Staged staged, boolean mayReplace, ExportStaging staging)
            throws IOException {
        try {
            report.add(
                    new WrittenFile(path.value(), place(path, staged, mayReplace, staging)),
                    staged.content().size());
        } catch (SandboxException refusal) {
            report.passOver(path, refusal);
        } catch (FileSystemException e) {
            if (!workspace.limits().lenient()) {
                throw e;
            }
            report.skip(
                    path.value(),
                    "could not be written to the user's folder ("
                            + requireNonNullElse(e.getReason(), e.getClass().getSimpleName()) + ")");
        }
    }

    private WriteStatus place(WorkspacePath path, Staged staged, boolean mayReplace, ExportStaging staging)
            throws IOException {
        Optional<BasicFileAttributes> existing = existingFile(path);
        if (existing.isPresent() && !mayReplace) {
            return WriteStatus.EXISTS;
        } // made meanwhile, or in another letter case
        Path target = folder.resolve(path);
        Optional<Fingerprint> imported = workspace.imported().find(target);
        // A file that the user has deleted comes back only if it is asked for by name.
        if (imported.isPresent() && (existing.isPresent() || !request.paths().contains(path))) {
            if (staged.content().equals(imported.get())) {
                return WriteStatus.UNCHANGED;
            }
            Optional<Fingerprint> onHost =
                    existing.isPresent() ? fingerprint(target, existing.get().size()) : Optional.empty();
            if (onHost.equals(Optional.of(staged.content()))) {
                workspace.imported().put(target, staged.content());
                return WriteStatus.UNCHANGED;
            }
            if (!onHost.equals(imported)) {
                return WriteStatus.CONFLICT;
            }
        }
        if (imported.isEmpty()
                && existing.isPresent()
                && isEditedSinceExport(target, existing.get().size(), staged)) {
            return WriteStatus.CONFLICT;
        }
        if (existing.orElse(null) instanceof PosixFileAttributes replaced) {
            Set<PosixFilePermission> mode = replaced.permissions();
            if (imported.isEmpty()) {
                mode.retainAll(Files.getPosixFilePermissions(staged.file()));
            } // private stays private
            Files.setPosixFilePermissions(staged.file(), mode);
        }
        folder.makeFoldersFor(path);
        staging.move(staged.file(), path, target);
        if (imported.isPresent()) {
            workspace.imported().put(target, staged.content());
        } else if (workspace.limits().lenient()) {
            workspace.exported().putIfRoom(target, staged.content());
        }
        return existing.isPresent() ? WriteStatus.OVERWRITTEN : WriteStatus.WRITTEN;
    }

    private boolean isEditedSinceExport(Path target, long size, Staged staged) throws IOException {
        Optional<Fingerprint> exported = workspace.exported().find(target);
        if (exported.isEmpty()) {
            return false;
        }
        Optional<Fingerprint> onHost = fingerprint(target, size);
        return !onHost.equals(exported) && !onHost.equals(Optional.of(staged.content()));
    }

    /** Empty if the file changed while it was read. */
    private Optional<Fingerprint> fingerprint(Path file, long size) throws IOException {
        Fingerprinter content = new Fingerprinter();
        return ConsistentFileReader.copy(file, size, content::add, call)
                ? Optional.of(content.result())
                : Optional.empty();
    }
}
