package io.codesandbox.sandbox.transfer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFolder;
import io.codesandbox.sandbox.transfer.ExportDownload.Staged;
import io.codesandbox.sandbox.transfer.staging.ExportStaging;
import io.codesandbox.sandbox.transfer.staging.NewFolders;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.Obstacles;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Entry;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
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
    private final HostFolder folder;
    private @Nullable Path writableFolder;
    private int hidden;

    private Export(HostFolder folder, Request request, Workspace workspace, CallContext call) {
        this.folder = folder;
        this.request = request;
        this.workspace = workspace;
        this.selection = new TransferSelection(workspace, call);
        this.report = new TransferReport(workspace.limits().transfers());
        this.call = call;
    }

    public static TransferReport.Result run(
            TransferFolders folders, Request request, Workspace workspace, CallContext call) {
        ExportFolder target = folders.exports().orElseThrow();
        try {
            Export job = new Export(target.open(), request, workspace, call);
            for (WorkspacePath path : request.paths()) {
                try {
                    job.select(path);
                } catch (SandboxException refusal) {
                    job.report.passOver(path, refusal);
                }
            }
            job.hintAtLogsLeftBehind();
            if (folders.imports()
                    .filter(source -> source.isAt(job.folder.root()))
                    .isPresent()) {
                job.nameDeletedFiles();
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
            throw incomplete(path, listing);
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

    private SandboxException incomplete(WorkspacePath top, WorkspaceFiles.Listing listing) {
        if (listing.entries().size() >= workspace.maxEntries()) {
            return selection.tooManyEntries();
        }
        long nameChars = listing.entries().stream()
                .mapToLong(entry -> entry.path().length())
                .sum();
        return nameChars > WorkspacePath.MAX_CHARS_PER_CALL / 2
                ? TransferSelection.tooManyNames()
                : Obstacles.changing(top);
    }

    private void selectBelow(WorkspacePath top, Entry entry) {
        if (ExportNames.isHidden(entry.path())) {
            if (!workspace.limits().transfers().skipsBadEntries()) {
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
        // In name order, a database comes before its log.
        Map<WorkspacePath, WriteStatus> plan = new TreeMap<>();
        for (WorkspacePath path : selection.files().keySet()) {
            try {
                WriteStatus status = WriteStatus.of(
                        ExportPlacement.existingFile(folder, path).isPresent(), request.overwrite());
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
                    ErrorCode.INVALID_PATH,
                    "would go into a read-only part of the export folder",
                    "Nothing was copied.");
        }
        writableFolder = parent;
    }

    private void copy(Map<WorkspacePath, WriteStatus> plan) throws IOException {
        List<WorkspacePath> wanted = plan.keySet().stream()
                .filter(path -> plan.get(path) != WriteStatus.EXISTS)
                .toList();
        TransferProgress progress = new TransferProgress(call);
        progress.expect(
                wanted.size(), wanted.stream().mapToLong(selection::size).sum());
        try (ExportStaging staging = new ExportStaging(folder)) {
            NewFolders newFolders = new NewFolders(folder, staging);
            try (ExportDownload download = new ExportDownload(staging, newFolders, report, progress, call)) {
                workspace.files().fetch(wanted, workspace.capacity(), download);
                download.finish();
                if (!call.commitToReply()) {
                    throw CallContext.cancellation();
                }
                // The folders are checked again, since the download took time.
                ExportPlacement placement =
                        new ExportPlacement(folder.afresh(), staging, newFolders, request, workspace, call);
                placement.takeApartImportedFolders(wanted);
                place(plan, download, placement);
            }
        }
    }

    private void place(Map<WorkspacePath, WriteStatus> plan, ExportDownload download, ExportPlacement placement)
            throws IOException {
        Set<String> leftAsTheyWere = new HashSet<>();
        for (WorkspacePath path : plan.keySet()) {
            Optional<Staged> staged = download.find(path);
            boolean placed = false;
            if (plan.get(path) == WriteStatus.EXISTS) {
                report.add(new WrittenFile(path.value(), WriteStatus.EXISTS), 0);
            } else if (WriteAheadLogs.databaseOf(path.value())
                    .filter(leftAsTheyWere::contains)
                    .isPresent()) {
                report.skip(
                        path.value(), "is the log of a database that was not exported, and would damage the user's");
            } else if (staged.isPresent()) {
                placed = placeOrPassOver(placement, path, staged.get(), plan.get(path) == WriteStatus.OVERWRITTEN);
            }
            if (!placed) {
                leftAsTheyWere.add(path.value());
            }
        }
    }

    /** Returns whether the host has the sandbox's file afterwards. */
    private boolean placeOrPassOver(ExportPlacement placement, WorkspacePath path, Staged staged, boolean mayReplace)
            throws IOException {
        try {
            WrittenFile result = placement.place(path, staged, mayReplace);
            report.add(result, staged.content().size());
            return result.status() != WriteStatus.EXISTS && result.status() != WriteStatus.CONFLICT;
        } catch (SandboxException refusal) {
            report.passOver(path, refusal);
        } catch (FileSystemException e) {
            if (!workspace.limits().transfers().skipsBadEntries()) {
                throw e;
            }
            report.skip(
                    path.value(),
                    "could not be written to the user's folder ("
                            + requireNonNullElse(e.getReason(), e.getClass().getSimpleName()) + ")");
        }
        return false;
    }

    /** An export of a folder holds such a log anyway. */
    private void hintAtLogsLeftBehind() {
        for (WorkspacePath path : request.paths()) {
            if (selection.files().containsKey(path)) {
                WriteAheadLogs.logOf(path)
                        .filter(log -> !selection.files().containsKey(log)
                                && workspace.stat(log).size() > 0)
                        .ifPresent(log -> report.hint(WriteAheadLogs.hintFor(log)));
            }
        }
    }

    /** For an export onto the source. */
    private void nameDeletedFiles() throws IOException {
        List<WorkspacePath> absent = workspace
                .imported()
                .paths()
                .filter(file -> request.paths().stream().anyMatch(named -> file.startsWith(named.below(""))))
                .map(file -> PathRules.ANY_SPELLING.file(file, "paths"))
                .filter(file -> !selection.files().containsKey(file))
                .sorted()
                .toList();
        Iterator<WorkspaceFiles.Status> statuses =
                workspace.files().stat(absent).iterator();
        for (WorkspacePath file : absent) {
            Kind kind = statuses.next().kind();
            if ((kind == Kind.MISSING || kind == Kind.BELOW_FILE)
                    && Files.exists(folder.resolve(file), LinkOption.NOFOLLOW_LINKS)) {
                report.skip(file.value(), "was deleted in the sandbox, and an export deletes nothing");
            }
        }
    }
}
