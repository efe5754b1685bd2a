package io.codesandbox.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.workspace.FileResults.Deleted;
import io.codesandbox.sandbox.workspace.FileResults.FileType;
import io.codesandbox.sandbox.workspace.FileResults.Listed;
import io.codesandbox.sandbox.workspace.FileResults.ListedFile;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.Written;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.supervisor.WorkspaceFiles.Status;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.Sizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A sandbox's files. Each operation looks at all of its paths before it changes any. */
public final class Workspace {
    public static final int MAX_LISTED = 1000;
    private static final Comparator<ListedFile> BY_PATH =
            Comparator.comparing(file -> file.path().getBytes(UTF_8), Arrays::compareUnsigned);

    private final WorkspaceFiles store;
    private final FileLimits limits;
    private final long capacity;
    /** Counted after each run, and kept up to date in between. */
    private int entries;

    public Workspace(Sandbox sandbox, FileLimits limits) {
        this.store = sandbox.supervisor().files();
        this.limits = limits;
        this.capacity = sandbox.profile().resources().workspaceBytes();
    }

    public Written write(List<NewFile> files, boolean overwrite) {
        long limit = limits.maxFileBytes();
        for (NewFile file : files) {
            if (file.size() > limit) {
                throw file.path()
                        .refusal(
                                ErrorCode.FILE_TOO_LARGE,
                                "is for a file over " + Sizes.words(limit) + ". Split it into smaller files.");
            }
        }
        return upload(
                files.stream()
                        .map(file -> new Upload(
                                file.path(), sink -> sink.accept(file.content().duplicate())))
                        .toList(),
                overwrite);
    }

    public Written upload(List<Upload> files, boolean overwrite) {
        List<WorkspacePath> paths = files.stream().map(Upload::path).toList();
        requireCompatible(paths);
        List<Status> statuses = store.stat(paths);
        List<WrittenFile> results = new ArrayList<>();
        List<Upload> uploads = new ArrayList<>();
        Set<String> newEntries = new HashSet<>();
        for (int i = 0; i < files.size(); i++) {
            WorkspacePath path = paths.get(i);
            Status status = statuses.get(i);
            if (status.kind() == Kind.BELOW_FILE) {
                throw path.refusal(
                        ErrorCode.INVALID_PATH,
                        "leads through an existing file. Delete that file, or choose another path.");
            }
            refuseFolderOrOther(path, status);
            WriteStatus result = WriteStatus.of(status.kind() != Kind.MISSING, overwrite);
            results.add(new WrittenFile(path.value(), result));
            if (result != WriteStatus.EXISTS) {
                uploads.add(files.get(i));
                path.lineage().stream().skip(status.existing()).forEach(newEntries::add);
            }
        }
        if (!newEntries.isEmpty() && entries + newEntries.size() > limits.maxEntries()) {
            throw full(limits.maxEntries() + " files and folders");
        }
        if (!store.write(uploads)) {
            throw full(Sizes.words(capacity) + ", in as many files and folders as its memory allows");
        }
        entries += newEntries.size();
        return Written.of(results);
    }

    private static void requireCompatible(List<WorkspacePath> paths) {
        Set<String> files = new HashSet<>();
        for (WorkspacePath path : paths) {
            if (!files.add(path.value())) {
                throw path.refusal(
                        ErrorCode.INVALID_REQUEST, "repeats an earlier path of this request. Send each file once.");
            }
        }
        for (WorkspacePath path : paths) {
            if (path.lineage().stream().filter(files::contains).count() > 1) {
                throw path.refusal(
                        ErrorCode.INVALID_PATH, "leads through another file of this request. Rename one of them.");
            }
        }
    }

    private static SandboxException full(String limit) {
        return new SandboxException(
                ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                "The workspace holds at most " + limit + ", so nothing was written. Delete files first.");
    }

    /** The most that a listing takes: each level adds a name of 255 characters, and each path is held twice. */
    public static long listingHeapBytes(int depth) {
        return 2L * MAX_LISTED * (depth + 1) * 256 * Character.BYTES;
    }

    /** A file lists as itself. Paths are relative to the workspace, whichever folder is listed. */
    public Listed list(WorkspacePath path, int depth) {
        Status status = stat(path);
        requireExisting(path, status);
        if (status.kind() == Kind.BELOW_OTHER) {
            throw unsafe(path);
        }
        if (status.kind() != Kind.DIRECTORY) {
            return new Listed(List.of(listed(path.value(), status.kind(), status.size())), false);
        }
        String prefix = path.value().isEmpty() ? "" : path.value() + "/";
        WorkspaceFiles.Listing listing = store.list(path, depth, MAX_LISTED);
        return new Listed(
                listing.entries().stream()
                        .map(entry -> listed(prefix + entry.path(), entry.kind(), entry.size()))
                        .sorted(BY_PATH)
                        .toList(),
                listing.truncated());
    }

    private static ListedFile listed(String path, Kind kind, long size) {
        return new ListedFile(
                path,
                kind == Kind.FILE ? FileType.FILE : kind == Kind.DIRECTORY ? FileType.DIRECTORY : FileType.OTHER,
                size);
    }

    public FileContents contents() {
        return new FileContents(this, limits.maxFileBytes());
    }

    public Deleted delete(List<WorkspacePath> requested) {
        List<WorkspacePath> paths = requested.stream().distinct().toList();
        List<Status> statuses = store.stat(paths);
        List<WorkspacePath> present = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        for (int i = 0; i < paths.size(); i++) {
            WorkspacePath path = paths.get(i);
            switch (statuses.get(i).kind()) {
                case FILE, OTHER -> present.add(path);
                case MISSING, BELOW_FILE -> missing.add(path.value());
                case DIRECTORY, BELOW_OTHER -> refuseFolderOrOther(path, statuses.get(i));
            }
        }
        store.delete(present);
        entries -= present.size();
        return new Deleted(present.stream().map(WorkspacePath::value).toList(), missing);
    }

    /** Returns the file's size. */
    public long requireFile(WorkspacePath path) {
        Status status = stat(path);
        requireExisting(path, status);
        refuseFolderOrOther(path, status);
        return status.size();
    }

    /** Takes stock after a run, and returns whether it left a link or a special file. */
    public boolean rescanFindsUnsafeFiles() {
        WorkspaceFiles.Census census = store.scan();
        entries = census.entries();
        return census.others() > 0;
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

    private static void requireExisting(WorkspacePath path, Status status) {
        if (status.kind() == Kind.MISSING || status.kind() == Kind.BELOW_FILE) {
            throw path.refusal(
                    ErrorCode.FILE_NOT_FOUND, "does not exist in the workspace. Call list_files to see what does.");
        }
    }

    private static void refuseFolderOrOther(WorkspacePath path, Status status) {
        if (status.kind() == Kind.DIRECTORY) {
            throw path.refusal(ErrorCode.INVALID_PATH, "is a directory. Name a file; list_files shows those in it.");
        }
        if (status.kind() == Kind.OTHER || status.kind() == Kind.BELOW_OTHER) {
            throw unsafe(path);
        }
    }

    public static SandboxException unsafe(WorkspacePath path) {
        return path.refusal(
                ErrorCode.UNSAFE_FILE_TYPE,
                "is, or leads through, a link or a special file, which is never followed. Remove it with delete_files.");
    }
}
