package io.codesandbox.sandbox.transfer;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.Written;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.Obstacles;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Entry;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.springframework.util.FileSystemUtils;

/**
 * Streams files from a workspace into the export folder. All are staged there first and then renamed into place, so no
 * partial file is ever seen. They are new files, so none is executable; dot-files, which tools obey unasked, stay behind.
 */
public final class Export {
    private static final Pattern HIDDEN = Pattern.compile("(?:^|/)\\.");
    /** Besides control characters: Windows' short names, by which GIT~1 means .git. */
    private static final Pattern MISLEADING =
            Pattern.compile("[\\p{Cc}\\p{Cf}\\uFFFD]|(?:^|/)[^/.]{1,6}~\\d(?:\\.[^/.]{0,3})?(?:/|$)");

    private final HostFolder folder;
    private final Workspace workspace;
    private final TransferSelection selection;
    private final CallContext call;
    private int hidden;

    private Export(HostFolder folder, Workspace workspace, CallContext call) {
        this.folder = folder;
        this.workspace = workspace;
        this.selection = new TransferSelection(workspace, call);
        this.call = call;
    }

    public static Written run(
            Path target, List<WorkspacePath> paths, boolean overwrite, Workspace workspace, CallContext call) {
        try {
            Export job = new Export(HostFolder.open(target), workspace, call);
            paths.forEach(job::select);
            Written written = Written.of(job.copy(job.plan(overwrite)));
            return job.hidden == 0
                    ? written
                    : written.withHint(job.hidden + " dot-files or entries of dot-folders were left out.");
        } catch (IOException e) {
            throw HostFolder.failure(
                    "The export folder could not be written; some files may have arrived, each of them whole", e);
        }
    }

    private void select(WorkspacePath path) {
        if (HIDDEN.matcher(path.value()).find()) {
            throw path.refusal(
                    ErrorCode.INVALID_PATH,
                    "has a name that starts with a dot, and those are never exported. Rename it.");
        }
        if (workspace.stat(path).kind() != Kind.DIRECTORY) {
            add(path, workspace.requireFile(path));
            return;
        }
        WorkspaceFiles.Listing listing =
                workspace.files().list(path, WorkspacePath.MAX_DEPTH, workspace.maxEntries(), List.of());
        if (listing.truncated()) {
            throw listing.entries().size() < workspace.maxEntries()
                    ? TransferSelection.tooManyNames()
                    : TransferSelection.tooMuch(workspace.maxEntries() + " files and folders");
        }
        for (Entry entry : listing.entries()) {
            selection.visit();
            if (HIDDEN.matcher(entry.path()).find()) {
                hidden++;
                continue;
            }
            WorkspacePath child = path.child(entry.path());
            if (entry.kind() == Kind.FILE) {
                add(child, entry.size());
            } else if (entry.kind() != Kind.DIRECTORY) {
                throw Obstacles.unsafe(child);
            }
        }
    }

    private void add(WorkspacePath path, long size) {
        if (MISLEADING.matcher(path.value()).find()) {
            throw path.refusal(
                    ErrorCode.INVALID_PATH,
                    "has a name with control characters, bad UTF-8 or a form like NAME~1. Rename it.");
        }
        selection.add(path, size);
    }

    private Map<WorkspacePath, WriteStatus> plan(boolean overwrite) throws IOException {
        Map<WorkspacePath, WriteStatus> plan = new LinkedHashMap<>();
        for (WorkspacePath path : selection.files().keySet()) {
            Optional<BasicFileAttributes> existing = folder.look(path);
            if (existing.filter(BasicFileAttributes::isDirectory).isPresent()) {
                throw path.refusal(ErrorCode.INVALID_PATH, "is a directory in the export folder. Choose another name.");
            }
            plan.put(path, WriteStatus.of(existing.isPresent(), overwrite));
            if (plan.get(path) != WriteStatus.EXISTS) {
                requireWritableFolder(path);
            }
        }
        return plan;
    }

    private void requireWritableFolder(WorkspacePath path) {
        Path nearest = requireNonNull(folder.resolve(path).getParent());
        while (!Files.exists(nearest)) {
            nearest = requireNonNull(nearest.getParent());
        }
        if (!Files.isWritable(nearest)) {
            throw path.refusal(
                    ErrorCode.INVALID_PATH,
                    "would go into a read-only part of the export folder, so nothing was copied.");
        }
    }

    private List<WrittenFile> copy(Map<WorkspacePath, WriteStatus> plan) throws IOException {
        Path staging = Files.createTempDirectory(folder.root(), ".code-sandbox-");
        try {
            Map<WorkspacePath, Path> staged = new HashMap<>();
            for (WorkspacePath path : plan.keySet()) {
                if (plan.get(path) != WriteStatus.EXISTS) {
                    call.throwIfCancelled();
                    staged.put(path, download(path, staging.resolve(Integer.toString(staged.size()))));
                }
            }
            if (!call.settle()) {
                throw CallContext.cancellation();
            }
            List<WrittenFile> results = new ArrayList<>();
            for (Map.Entry<WorkspacePath, WriteStatus> file : plan.entrySet()) {
                Path source = staged.get(file.getKey());
                results.add(new WrittenFile(
                        file.getKey().value(),
                        source == null ? file.getValue() : place(source, file.getKey(), file.getValue())));
            }
            return results;
        } finally {
            FileSystemUtils.deleteRecursively(staging.toFile());
        }
    }

    /** After a failed write the rest is still read, which keeps the supervisor's stream in step and the session alive. */
    private Path download(WorkspacePath path, Path staged) throws IOException {
        AtomicReference<IOException> failure = new AtomicReference<>();
        try (FileChannel file = FileChannel.open(staged, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            var found = workspace
                    .files()
                    .read(path, 0, requireNonNull(selection.files().get(path)), bytes -> {
                        try {
                            while (failure.get() == null && bytes.hasRemaining()) {
                                file.write(bytes);
                            }
                        } catch (IOException e) {
                            failure.set(e);
                        }
                    });
            if (found.kind() != Kind.FILE || found.size() != file.size()) {
                failure.compareAndSet(null, new IOException("changed"));
            }
        }
        IOException failed = failure.get();
        if (failed != null) {
            throw failed;
        }
        return staged;
    }

    /** A file that only its owner could read stays so. */
    private static void keepPrivacy(Path replaced, Path staged) throws IOException {
        if (staged.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            var permissions = Files.getPosixFilePermissions(staged);
            permissions.retainAll(Files.getPosixFilePermissions(replaced, LinkOption.NOFOLLOW_LINKS));
            Files.setPosixFilePermissions(staged, permissions);
        }
    }

    private WriteStatus place(Path staged, WorkspacePath path, WriteStatus planned) throws IOException {
        folder.look(path); // again, since staging took time
        Path target = folder.resolve(path);
        Files.createDirectories(target.getParent());
        if (planned == WriteStatus.OVERWRITTEN) {
            keepPrivacy(target, staged);
            Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
            return planned;
        }
        try {
            Files.move(staged, target);
            return planned;
        } catch (FileAlreadyExistsException meanwhileOrInAnotherCase) {
            return WriteStatus.EXISTS;
        }
    }
}
