package io.codesandbox.sandbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.apply.Change.Side;
import io.codesandbox.project.scan.ProjectScanner;
import io.codesandbox.sandbox.sync.SandboxFiles.Found;
import io.codesandbox.sandbox.transfer.TransferProgress;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Carries the host's changes into the workspace: deletions first, then files. The baseline follows each step that succeeded,
 * so whatever stops this, a file never looks as if the sandbox had changed it.
 */
final class Delivery {
    /** Small files are read before they are sent, this many bytes at a time, so that one that changes spoils no others. */
    private static final long BATCH_BYTES = 4L * Sizes.MIB;

    /** The project's files leave the rest of the workspace to git and to what programs write. */
    private static final double SHARE_OF_WORKSPACE = 0.9;

    private static final String UNSTEADY = "could not be read, or changed while it was";

    private record Copy(WorkspacePath path, HostFile file, Found replaced) {}

    /** {@code sent}: what the upload holds, once it has been written. */
    private record Item(Upload upload, Copy copy, Supplier<HostFile.Content> sent) {
        HostFile file() {
            return copy.file();
        }
    }

    private final ProjectScanner scanner;
    private final Baseline baseline;
    private final SyncState state;
    private final Workspace workspace;
    private final CallContext call;
    private final List<WorkspacePath> deletions = new ArrayList<>();
    private final List<Copy> copies = new ArrayList<>();

    Delivery(ProjectScanner scanner, Baseline baseline, SyncState state, Workspace workspace, CallContext call) {
        this.scanner = scanner;
        this.baseline = baseline;
        this.state = state;
        this.workspace = workspace;
        this.call = call;
    }

    void delete(WorkspacePath path) {
        deletions.add(path);
    }

    void copy(WorkspacePath path, HostFile file, Found replaced) {
        copies.add(new Copy(path, file, replaced));
    }

    /** The sandbox's own edit is in this file, so if it cannot be written, the sandbox's stays. */
    void writeMerged(WorkspacePath path, Side merged, HostFile.Content host) {
        try {
            workspace.upload(
                    List.of(uploadOf(path, merged.version().type(), merged.bytes())), true, (refused, refusal) -> {
                        throw refusal;
                    });
            baseline.agree(path, host, Optional.empty());
            state.carriedIn(path);
        } catch (SandboxException e) {
            state.conflict(path);
        }
    }

    void run() {
        remove(deletions).forEach(state::carriedIn);
        if (!deletions.isEmpty()) {
            state.pending.addAll(state.leftOut.keySet()); // there may be room for them at the next call
        }
        workspace.files().removeEmptyFolders(deepestFirst(state.goneFolders));
        state.goneFolders.clear();
        List<Copy> fitting = leaveOutLargest();
        makeWay(fitting);
        if (state.loaded && !fitting.isEmpty()) {
            workspace.watchForChanges(); // waits out the clock's tick, so that make sees these as newer than the last
            // run's files
        }
        send(fitting);
        makeEmptyFolders();
    }

    /** Returns those that are gone. */
    private List<WorkspacePath> remove(List<WorkspacePath> paths) {
        List<WorkspacePath> gone = new ArrayList<>();
        Iterator<Kind> found = workspace.files().delete(paths).iterator();
        for (WorkspacePath path : paths) {
            if (found.next() != Kind.CHANGING) {
                baseline.forget(path);
                gone.add(path);
            }
        }
        return gone;
    }

    private static List<WorkspacePath> deepestFirst(Collection<WorkspacePath> folders) {
        return folders.stream().sorted(Comparator.reverseOrder()).toList();
    }

    private List<Copy> leaveOutLargest() {
        long room = (long) (workspace.capacity() * SHARE_OF_WORKSPACE) - baseline.footprint();
        long entries = (long) (workspace.maxEntries() * SHARE_OF_WORKSPACE)
                - baseline.paths().size()
                - state.newFolders.size();
        List<Copy> fitting = new ArrayList<>();
        List<Copy> tooLarge = new ArrayList<>();
        copies.sort(Comparator.comparingLong(copy -> copy.file().size()));
        for (Copy copy : copies) {
            FileVersion base = baseline.get(copy.path());
            long growth =
                    Baseline.footprintOf(copy.file().size()) - (base == null ? 0 : Baseline.footprintOf(base.size()));
            // An edit may use what is left over, but a file that was left out may not.
            boolean isEdit = state.loaded && growth <= Sizes.MIB && !state.leftOut.containsKey(copy.path());
            if (isEdit || (growth <= room && (base != null || entries > 0))) {
                room -= growth;
                entries -= base == null ? 1 : 0;
                fitting.add(copy);
            } else {
                tooLarge.add(0, copy);
            }
        }
        tooLarge.forEach(copy -> leaveOut(copy.path(), SyncState.NO_ROOM, false));
        fitting.sort(Comparator.comparing(Copy::path));
        return fitting;
    }

    /** An outdated copy would give wrong results, so it goes. */
    private void leaveOut(WorkspacePath path, String reason, boolean retried) {
        if (baseline.get(path) != null) {
            remove(List.of(path));
        }
        state.leaveOut(path, reason, retried);
    }

    /** A file takes the place of a link, or of a folder that holds no file, only once that is gone. */
    private void makeWay(List<Copy> fitting) {
        remove(fitting.stream()
                .filter(copy -> copy.replaced().kind() == Kind.OTHER)
                .map(Copy::path)
                .toList());
        for (Copy copy : fitting) {
            if (copy.replaced().kind() == Kind.DIRECTORY) {
                List<WorkspaceFiles.Entry> inside = workspace
                        .files()
                        .list(copy.path(), WorkspacePath.MAX_DEPTH, Workspace.MAX_LISTED, List.of())
                        .entries();
                if (inside.stream().allMatch(entry -> entry.kind() == Kind.DIRECTORY)) {
                    workspace.files().removeEmptyFolders(deepestFirst(foldersIn(copy.path(), inside)));
                }
            }
        }
    }

    private static List<WorkspacePath> foldersIn(WorkspacePath top, List<WorkspaceFiles.Entry> entries) {
        try {
            return Stream.concat(Stream.of(top), entries.stream().map(entry -> top.child(entry.path())))
                    .toList();
        } catch (SandboxException badName) {
            return List.of();
        }
    }

    private void send(List<Copy> fitting) {
        TransferProgress progress = new TransferProgress(call);
        progress.expect(
                fitting.size(),
                fitting.stream().mapToLong(copy -> copy.file().size()).sum());
        List<Item> batch = new ArrayList<>();
        long batched = 0;
        for (Copy copy : fitting) {
            progress.add(1, copy.file().size());
            if (copy.file().size() > Merge.MAX_BYTES) {
                write(List.of(streamed(copy)));
            } else {
                read(copy).ifPresent(batch::add);
                batched += copy.file().size() + Sizes.KIB / 4;
            }
            if (batched >= BATCH_BYTES) {
                write(batch);
                batch = new ArrayList<>();
                batched = 0;
            }
        }
        write(batch);
    }

    private Optional<Item> read(Copy copy) {
        WorkspacePath path = copy.path();
        Optional<HostFile.Content> content = copy.file().read(baseline.get(path), 3L * Merge.MAX_BYTES, call);
        if (content.isEmpty()) {
            leaveOut(path, UNSTEADY, true);
        } else if (content.get().version().isLink() && !workspace.limits().keepsLinks()) {
            leaveOut(path, "is a link, which would end the session at its next run (fail-closed)", false);
            return Optional.empty();
        }
        return content.map(whole -> new Item(
                timed(uploadOf(path, whole.version().type(), whole.bytes().orElseThrow()), copy), copy, () -> whole));
    }

    private Item streamed(Copy copy) {
        FileVersion base = baseline.get(copy.path());
        AtomicReference<HostFile.Content> sent = new AtomicReference<>();
        Upload upload = Upload.file(
                copy.path(),
                stagedAs(copy.file().type(base)),
                sink -> sent.set(copy.file()
                        .read(base, 0, sink, call)
                        .orElseThrow(() -> copy.path().refusal(ErrorCode.INVALID_REQUEST, UNSTEADY))));
        return new Item(timed(upload, copy), copy, () -> requireNonNull(sent.get()));
    }

    /** A later change gets the present time, since the sandbox may have built from the old file after the host's edit. */
    private Upload timed(Upload upload, Copy copy) {
        return state.loaded ? upload : upload.modifiedAt(copy.file().modified());
    }

    private static Upload uploadOf(WorkspacePath path, FileVersion.Type type, byte[] bytes) {
        return type == FileVersion.Type.LINK
                ? Upload.link(path, new String(bytes, UTF_8))
                : Upload.file(path, stagedAs(type), sink -> sink.accept(ByteBuffer.wrap(bytes)));
    }

    private static Staged stagedAs(FileVersion.Type type) {
        return Staged.withMode(type == FileVersion.Type.EXECUTABLE);
    }

    /** A batch that does not fit is halved, the smaller files first, until the files that do not are found. */
    private void write(List<Item> batch) {
        if (batch.isEmpty()) {
            return;
        }
        Set<WorkspacePath> blocked = new HashSet<>();
        List<Upload> uploads = batch.stream().map(Item::upload).toList();
        try {
            if (batch.stream().allMatch(item -> item.copy().replaced().kind() == Kind.FILE)) {
                workspace.uploadUnhindered(uploads);
            } else {
                workspace.upload(uploads, true, (path, refusal) -> blocked.add(path));
            }
        } catch (SandboxException e) {
            call.throwIfCancelled();
            boolean full = e.code() == ErrorCode.WORKSPACE_LIMIT_EXCEEDED;
            if (batch.size() == 1) {
                writeAlone(batch.get(0), e, full);
            } else if (full) {
                List<Item> bySize = batch.stream()
                        .sorted(Comparator.comparingLong(item -> item.file().size()))
                        .toList();
                write(bySize.subList(0, batch.size() / 2));
                write(bySize.subList(batch.size() / 2, batch.size()));
            } else {
                throw e;
            }
            return;
        }
        for (Item item : batch) {
            WorkspacePath path = item.upload().path();
            if (blocked.contains(path)) {
                state.conflict(path);
            } else {
                baseline.agree(path, item.sent().get(), scanner.tracking().cleanBlob(path.value(), item.file()));
                state.carriedIn(path);
            }
        }
    }

    /** Replacing a file needs room for both versions, so it is tried once more without the old one. */
    private void writeAlone(Item item, SandboxException failure, boolean full) {
        WorkspacePath path = item.upload().path();
        if (!full && !path.isSubjectOf(failure)) {
            throw failure;
        }
        if (full && baseline.get(path) != null && !remove(List.of(path)).isEmpty()) {
            write(List.of(item));
        } else {
            leaveOut(
                    path,
                    full ? SyncState.NO_ROOM : UNSTEADY,
                    !full || item.file().size() <= Merge.MAX_BYTES);
        }
    }

    /** Folders with files are there by now. One that a file of the sandbox's is in the way of is done without. */
    private void makeEmptyFolders() {
        try {
            if (!state.newFolders.isEmpty()) {
                workspace.upload(state.newFolders.stream().map(Upload::folder).toList(), false, (path, refusal) -> {});
            }
        } catch (SandboxException e) {
            state.cannotBeCopied("An empty folder", SyncState.NO_ROOM);
        }
        state.newFolders.clear();
    }
}
