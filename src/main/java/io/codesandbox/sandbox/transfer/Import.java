package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.sandbox.workspace.HostFingerprints.Fingerprint;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Streams files from the import folder into a workspace, all or none. */
public final class Import {
    private static final String FAILED = "The import folder could not be read, so nothing was copied";
    static final int MAX_FOLDER_ENTRIES = 200_000;

    /** What a call asks for. */
    public record Request(List<WorkspacePath> paths, Exclusions exclude, boolean overwrite) {}

    private final ImportFolder source;
    private final HostFolder folder;
    private final Request request;
    private final Workspace workspace;
    private final TransferSelection selection;
    private final TransferReport report;
    private final CallContext call;
    /** Sorted, so that neighbours share their folders. */
    private final Map<WorkspacePath, Upload> uploads = new TreeMap<>();

    private Import(ImportFolder source, Request request, Workspace workspace, CallContext call) throws IOException {
        this.source = source;
        this.folder = source.open();
        this.request = request;
        this.workspace = workspace;
        this.selection = new TransferSelection(workspace, call);
        this.report = new TransferReport(workspace.limits().lenient());
        this.call = call;
    }

    public static TransferReport.Result run(
            TransferFolders folders, Request request, Workspace workspace, CallContext call) {
        try {
            Import job = new Import(folders.imports().orElseThrow(), request, workspace, call);
            for (WorkspacePath path : request.paths()) {
                job.selectNamed(path);
            }
            job.copy(folders.exports().flatMap(ExportFolder::root));
            return job.report.result(null);
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
    }

    private void selectNamed(WorkspacePath path) throws IOException {
        try {
            if (isExcluded(path)) {
                return;
            }
            if (source.isSecret(folder, path)) {
                report.skip(path.value(), SecretFiles.REASON);
                return;
            }
            BasicFileAttributes found = folder.look(path)
                    .orElseThrow(
                            () -> path.refusal(
                                    ErrorCode.FILE_NOT_FOUND,
                                    "does not exist in the import folder. Call list_imports to see what does, or ask the user to put it there."));
            select(path.asFound(), folder.resolve(path), found);
        } catch (SandboxException refusal) {
            report.passOver(path, refusal);
        }
    }

    private boolean isExcluded(WorkspacePath named) throws IOException {
        if (named.value().isEmpty()) {
            return false;
        }
        return request.exclude().hasAFolderOf(named.value())
                || request.exclude()
                        .has(
                                named.value(),
                                folder.look(named)
                                        .filter(BasicFileAttributes::isDirectory)
                                        .isPresent());
    }

    /** The depth is bounded by that of a valid path. */
    private void select(WorkspacePath path, Path file, BasicFileAttributes attributes) throws IOException {
        if (attributes.isSymbolicLink() && workspace.limits().lenient()) {
            add(Upload.link(path, linkTarget(path, file)), 0);
            return;
        }
        HostFolder.requirePlain(path, attributes);
        if (attributes.isDirectory()) {
            selectChildren(path);
            return;
        }
        if (!Files.isReadable(file)) {
            throw HostFolder.unreadable(path);
        }
        Staged what = Staged.FILE;
        if (attributes instanceof PosixFileAttributes posix) {
            what = posix.permissions().contains(PosixFilePermission.OWNER_EXECUTE)
                    ? Staged.EXECUTABLE
                    : Staged.PLAIN_FILE;
        }
        add(Upload.file(path, what, sink -> {}), attributes.size());
    }

    private void selectChildren(WorkspacePath parent) throws IOException {
        var children = new HostFolder.Visitor() {
            private boolean any;

            @Override
            public void entry(WorkspacePath path, Path file, BasicFileAttributes attributes) throws IOException {
                if (isWanted(path.value(), file, attributes.isDirectory())) {
                    try {
                        select(path, file, attributes);
                    } catch (SandboxException refusal) {
                        report.passOver(path, refusal);
                    }
                }
            }

            @Override
            public void misnamed(String path, Path file, SandboxException refusal) {
                if (isWanted(path, file, Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS))) {
                    report.passOver(parent, path, refusal);
                }
            }

            private boolean isWanted(String path, Path file, boolean isFolder) {
                any = true;
                call.throwIfCancelled();
                if (request.exclude().has(path, isFolder)) {
                    return false;
                }
                selection.visit();
                boolean secret = source.isSecret(file);
                if (secret) {
                    report.skip(path, SecretFiles.REASON);
                }
                return !secret;
            }
        };
        folder.readFolder(parent, MAX_FOLDER_ENTRIES, children);
        // Empty folders matter: git takes a folder for a repository only if it has .git/refs.
        if (!children.any && workspace.limits().lenient() && !parent.value().isEmpty()) {
            add(Upload.folder(parent), 0);
        }
    }

    private void add(Upload upload, long size) {
        selection.add(upload.path(), size);
        uploads.putIfAbsent(upload.path(), upload);
    }

    /** The target is only read as text. It may have ".." only at its start: after a name, which may be a link, that could lead anywhere. */
    private String linkTarget(WorkspacePath link, Path file) throws IOException {
        if (!workspace.limits().keepsLinks()) {
            throw link.refusal(
                    ErrorCode.UNSAFE_FILE_TYPE,
                    "is a link, which would end the session at its next run (fail-closed).");
        }
        Path target = Files.readSymbolicLink(file);
        List<String> names = new ArrayList<>(link.components());
        names.remove(names.size() - 1);
        boolean inside = target.getRoot() == null && HostFolder.isExactText(target);
        boolean climbing = true;
        for (Path step : target) {
            String name = step.toString();
            if (name.equals("..")) {
                inside &= climbing && !names.isEmpty();
                if (inside) {
                    names.remove(names.size() - 1);
                }
            } else if (!name.equals(".")) {
                climbing = false;
                names.add(name);
            }
        }
        String reached = String.join("/", names) + "/";
        if (!inside || request.paths().stream().noneMatch(named -> reached.startsWith(named.below("")))) {
            throw link.refusal(
                    ErrorCode.UNSAFE_FILE_TYPE, "is a link that is absolute, or may lead out of what is imported.");
        }
        return target.toString().replace(File.separatorChar, '/');
    }

    /** {@code exportRoot}: files in there are remembered, since an export could replace them. */
    private void copy(Optional<Path> exportRoot) {
        workspace.imported().requireRoom();
        HostFolder checked = folder.afresh(); // since the selection took time
        TransferProgress progress = new TransferProgress(call, uploads.size(), selection.bytes());
        Map<Path, Fingerprint> fingerprints = new HashMap<>();
        Map<String, Long> sizes = new HashMap<>();
        uploads.replaceAll((path, upload) -> new Upload(
                path,
                upload.what(),
                sink -> {
                    Path file = checked.resolve(path);
                    Fingerprinter content = new Fingerprinter();
                    stream(checked, path, file, bytes -> {
                        content.add(bytes);
                        progress.add(0, bytes.remaining());
                        sink.accept(bytes);
                    });
                    progress.add(1, 0);
                    sizes.put(path.value(), selection.size(path));
                    if (exportRoot.filter(file::startsWith).isPresent()) {
                        fingerprints.put(file, content.result());
                    }
                },
                upload.linkTarget()));
        for (WrittenFile file :
                workspace.upload(List.copyOf(uploads.values()), request.overwrite(), report::passOver)) {
            report.add(file, sizes.getOrDefault(file.path(), 0L));
        }
        fingerprints.forEach(workspace.imported()::put);
    }

    private void stream(HostFolder checked, WorkspacePath path, Path file, Consumer<ByteBuffer> sink) {
        try {
            if (!checked.hasFoldersOf(path, file)
                    || !ConsistentFileReader.copy(file, selection.size(path), sink, call)) {
                throw path.refusal(
                        ErrorCode.INVALID_REQUEST,
                        "changed while it was read, so nothing was copied. Try again, or exclude it.");
            }
        } catch (IOException e) {
            throw HostFolder.failure(FAILED, e);
        }
    }
}
