package io.codesandbox.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.workspace.FileResults.Deleted;
import io.codesandbox.sandbox.workspace.FileResults.FileType;
import io.codesandbox.sandbox.workspace.FileResults.Listed;
import io.codesandbox.sandbox.workspace.FileResults.ListedFile;
import io.codesandbox.sandbox.workspace.FileResults.Written;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.supervisor.WorkspaceFiles.Status;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.Sizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A sandbox's files. Each operation looks at all of its paths before it changes any. */
public final class Workspace {
    public static final int MAX_LISTED = 1000;
    /** Folders that tools fill with thousands of files, which a model seldom wants to see. */
    public static final List<String> BULKY_FOLDERS = List.of("node_modules", ".git", ".venv");

    private static final List<String> UNSEARCHED_FOLDERS = Stream.concat(
                    BULKY_FOLDERS.stream(),
                    Stream.of(
                            "__pycache__",
                            ".cache",
                            ".pytest_cache",
                            ".mypy_cache",
                            ".ruff_cache",
                            ".hypothesis",
                            ".tox",
                            ".npm"))
            .toList();
    public static final int MAX_CHANGED = 20;
    private static final Comparator<ListedFile> BY_PATH =
            Comparator.comparing(file -> file.path().getBytes(UTF_8), Arrays::compareUnsigned);

    private final WorkspaceFiles store;
    private final PictureScaler scaler;
    private final FileLimits limits;
    private final long capacity;
    private final HostFingerprints imported;
    private final HostFingerprints exported;

    public Workspace(Sandbox sandbox, FileLimits limits) {
        this.store = sandbox.supervisor().files();
        this.scaler = new PictureScaler(sandbox);
        this.limits = limits;
        this.imported = new HostFingerprints(limits.maxEntries());
        this.exported = new HostFingerprints(limits.maxEntries());
        this.capacity = sandbox.profile().resources().workspaceBytes();
    }

    public Written write(List<NewFile> files, boolean overwrite) {
        long limit = limits.maxFileBytes();
        for (NewFile file : files) {
            if (file.size() > limit) {
                throw file.path()
                        .refusal(
                                ErrorCode.FILE_TOO_LARGE,
                                "is for a file over " + Sizes.words(limit),
                                "Split it into smaller files.")
                        .over("max-file-size", Sizes.words(limit));
            }
        }
        BatchPlan.requireCompatible(files.stream().map(NewFile::path).toList());
        List<Upload> uploads = files.stream().map(NewFile::upload).toList();
        return Written.of(upload(uploads, overwrite, (path, refusal) -> {
            throw refusal;
        }));
    }

    /** The entries are those of one tree. One that something is in the way of is left out, unless {@code refused} throws. */
    public List<WrittenFile> upload(
            List<Upload> files, boolean overwrite, BiConsumer<WorkspacePath, SandboxException> refused) {
        List<WrittenFile> results = new ArrayList<>();
        inBatch(overwrite, refused, batch -> {
            results.addAll(batch.stage(files, true));
            batch.commit();
        });
        return results;
    }

    /** As {@link #upload}, where nothing can be in the way: each path was just seen to hold a plain file, or the workspace is new. */
    public void uploadUnhindered(List<Upload> files) {
        inBatch(true, (path, refusal) -> {}, batch -> {
            batch.stageUnhindered(files);
            batch.commit();
        });
    }

    /**
     * As {@link #upload}, for entries that come in portions. What {@code work} does not commit is dropped. If the supervisor
     * is lost in that, this is what the caller learns, rather than why the work failed.
     */
    public void inBatch(boolean overwrite, BiConsumer<WorkspacePath, SandboxException> refused, Consumer<Batch> work) {
        Batch batch = new Batch(this, overwrite, refused);
        boolean reachable = true;
        try {
            work.accept(batch);
        } catch (SupervisorException lost) {
            reachable = false;
            throw lost;
        } finally {
            if (reachable) {
                batch.drop();
            }
        }
    }

    /** The most that a listing takes: each level adds a name of 255 characters, and each path is held twice. */
    public static long listingHeapBytes(int depth) {
        return 2L * MAX_LISTED * (depth + 1) * 256 * Character.BYTES;
    }

    /** A file lists as itself. Paths are relative to the workspace, whichever folder is listed. */
    public Listed list(WorkspacePath path, int depth) {
        Status status = stat(path);
        Obstacles.requireExisting(path, status.kind());
        if (status.kind() == Kind.BELOW_OTHER) {
            throw Obstacles.unsafe(path);
        }
        if (status.kind() == Kind.FILE || status.kind() == Kind.OTHER) {
            return new Listed(List.of(listed(path.value(), status.kind(), status.size())), false);
        }
        WorkspaceFiles.Listing listing = store.list(
                path, depth, MAX_LISTED, limits.listings().foldsToolFolders() ? foldedBelow(path) : List.of());
        return new Listed(
                listing.entries().stream()
                        .map(entry -> listed(path.below(entry.path()), entry.kind(), entry.size()))
                        .sorted(BY_PATH)
                        .toList(),
                listing.truncated());
    }

    /** The folders that a listing of this path shows as one entry each. */
    public static List<String> foldedBelow(WorkspacePath path) {
        return Collections.disjoint(path.components(), BULKY_FOLDERS) ? BULKY_FOLDERS : List.of();
    }

    private static ListedFile listed(String path, Kind kind, long size) {
        return new ListedFile(
                path,
                kind == Kind.FILE ? FileType.FILE : kind == Kind.DIRECTORY ? FileType.DIRECTORY : FileType.OTHER,
                size);
    }

    public FileContents contents() {
        return new FileContents(this, scaler, limits.maxFileBytes());
    }

    public Deleted delete(List<WorkspacePath> requested) {
        List<WorkspacePath> paths = requested.stream().distinct().toList();
        List<Status> statuses = store.stat(paths);
        for (int i = 0; i < paths.size(); i++) {
            if (statuses.get(i).kind() != Kind.OTHER) {
                Obstacles.refuseAllButFiles(paths.get(i), statuses.get(i).kind());
            }
        }
        List<Kind> found = store.delete(paths);
        List<String> deleted = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        for (int i = 0; i < paths.size(); i++) {
            WorkspacePath path = paths.get(i);
            switch (found.get(i)) {
                case FILE, OTHER -> deleted.add(path.value());
                case MISSING, BELOW_FILE -> missing.add(path.value());
                default ->
                    throw path.refusal(
                            ErrorCode.INVALID_REQUEST,
                            "was changed by a background job meanwhile, and is left",
                            "The other paths may be deleted. " + Obstacles.TRY_AGAIN);
            }
        }
        return new Deleted(deleted, missing);
    }

    /** Returns the file's size. */
    public long requireFile(WorkspacePath path) {
        Status status = stat(path);
        Obstacles.requireFile(path, status.kind());
        return status.size();
    }

    /** Walks all of the workspace after a run, and returns whether it may hold a link or a special file. */
    public boolean rescanFindsUnsafeFiles() {
        return store.scan().others() > 0;
    }

    /** Before a run. */
    public void watchForChanges() {
        store.mark();
    }

    /** The first files that were made or changed since {@link #watchForChanges}, or ever. */
    public List<String> changedFiles() {
        return changedFiles(MAX_CHANGED);
    }

    public List<String> changedFiles(int limit) {
        return store.changes(limit, UNSEARCHED_FOLDERS);
    }

    /**
     * Makes a new, empty workspace an exact copy of this one. After a failure the target is of no use. A {@link
     * SupervisorException} is always about this workspace's sandbox.
     */
    public void copyTo(Workspace target, CallContext call) {
        WorkspaceCopy.run(this, target, call);
        imported.copyTo(target.imported);
        exported.copyTo(target.exported);
    }

    /** The files that the session made and has exported. */
    public HostFingerprints exported() {
        return exported;
    }

    public HostFingerprints imported() {
        return imported;
    }

    public FileLimits limits() {
        return limits;
    }

    public WorkspaceFiles files() {
        return store;
    }

    public long capacity() {
        return capacity;
    }

    public int maxEntries() {
        return limits.maxEntries();
    }

    public Status stat(WorkspacePath path) {
        return store.stat(List.of(path)).get(0);
    }
}
