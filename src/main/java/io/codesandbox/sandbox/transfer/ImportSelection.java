package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.LinkTargets;
import io.codesandbox.project.ProjectView;
import io.codesandbox.project.UnicodeNames;
import io.codesandbox.sandbox.workspace.FileLimits;
import io.codesandbox.support.PlainFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Walks what an import names, and hands the entries that it will copy to its upload. */
final class ImportSelection {
    /** What can be had of a .git by name. The rest could show a withheld file. */
    private static final Pattern HARMLESS_IN_GIT = Pattern.compile("/(?:head|packed-refs|(?:hooks|refs|info)(?:/.*)?)");

    private static final Pattern IN_GIT = Pattern.compile("(?:^|/)\\.git(/.*)", Pattern.DOTALL);

    private final ProjectView project;
    private final Import.Request request;
    private final FileLimits limits;
    private final TransferSelection totals;
    private final TransferReport report;
    private final CallContext call;
    private final ImportUpload upload;
    private final NavigableSet<WorkspacePath> gitFolders = new TreeSet<>();

    ImportSelection(
            ProjectView project,
            Import.Request request,
            FileLimits limits,
            ImportUpload upload,
            TransferReport report,
            CallContext call) {
        this.project = project;
        this.request = request;
        this.limits = limits;
        this.totals = upload.totals();
        this.upload = upload;
        this.report = report;
        this.call = call;
    }

    void select() throws IOException {
        for (WorkspacePath path : request.paths()) {
            try {
                selectNamed(path);
            } catch (SandboxException refusal) {
                report.passOver(path, refusal);
            }
        }
        upload.readRemainingSmallFiles();
        for (WorkspacePath path : request.paths()) {
            if (has(path.value())) {
                WriteAheadLogs.logOf(path)
                        .filter(log -> !has(log.value())
                                && project.folder().resolve(log).toFile().length() > 0)
                        .ifPresent(log -> report.hint(WriteAheadLogs.hintFor(log)));
            }
        }
    }

    boolean has(String path) {
        return upload.has(path);
    }

    /** Each .git that was met. None of their content is selected. */
    NavigableSet<WorkspacePath> gitFolders() {
        return gitFolders;
    }

    TransferSelection totals() {
        return totals;
    }

    private void selectNamed(WorkspacePath path) throws IOException {
        HostFolder folder = project.folder();
        if (isExcluded(path)) {
            return;
        }
        Optional<String> withheld = project.visibility().whyWithheld(folder, path);
        if (withheld.isPresent()) {
            report.skip(path.value(), withheld.get());
            return;
        }
        BasicFileAttributes found = folder.look(path)
                .orElseThrow(() -> path.refusal(
                        ErrorCode.FILE_NOT_FOUND,
                        "does not exist in the import folder",
                        "Call list_imports to see what does, or ask the user to put it there."));
        Path file = folder.resolve(path);
        String realName =
                HostFolder.slashed(folder.root().relativize(found.isSymbolicLink() ? file : file.toRealPath()));
        Matcher inGit = IN_GIT.matcher(UnicodeNames.foldedPath(realName));
        if (inGit.find() && !HARMLESS_IN_GIT.matcher(inGit.group(1)).matches()) {
            report.skip(path.value(), "is a part of .git, which is imported only as a whole");
            return;
        }
        select(path.asFound(), isGitFolder(realName), file, found);
    }

    private static boolean isGitFolder(String path) {
        return UnicodeNames.foldedPath(WorkspacePath.nameOf(path)).equals(".git");
    }

    private boolean isExcluded(WorkspacePath named) throws IOException {
        if (named.value().isEmpty()) {
            return false;
        }
        return request.exclude().listsAFolderOf(named.value())
                || request.exclude()
                        .lists(
                                named.value(),
                                project.folder()
                                        .look(named)
                                        .filter(BasicFileAttributes::isDirectory)
                                        .isPresent());
    }

    /** The depth is bounded by that of a valid path. */
    private void select(WorkspacePath path, boolean isGitFolder, Path file, BasicFileAttributes attributes)
            throws IOException {
        if (has(path.value())) {
            return; // two of the named paths hold it
        }
        if (isGitFolder) {
            gitFolders.add(path);
        } else if (attributes.isSymbolicLink() && limits.transfers().importsLinksAndEmptyFolders()) {
            upload.addLink(path, linkTarget(path, file));
        } else {
            HostFolder.requirePlain(path, attributes);
            if (attributes.isDirectory()) {
                selectChildren(path);
            } else {
                upload.addFile(path, new HostFile(file, attributes));
            }
        }
    }

    private void selectChildren(WorkspacePath parent) throws IOException {
        var children = new HostFolder.Visitor() {
            private boolean any;

            @Override
            public void entry(WorkspacePath path, Path file, BasicFileAttributes attributes) throws IOException {
                boolean isGitFolder = isGitFolder(path.value());
                if (isWanted(path.value(), attributes.isDirectory(), isGitFolder)) {
                    try {
                        select(path, isGitFolder, file, attributes);
                    } catch (SandboxException refusal) {
                        report.passOver(path, refusal);
                    }
                }
            }

            @Override
            public void misnamed(String path, Path file, SandboxException refusal) {
                if (isWanted(path, PlainFiles.isDirectory(file), isGitFolder(path))) {
                    report.passOver(parent, path, refusal);
                }
            }

            private boolean isWanted(String path, boolean isFolder, boolean isGitFolder) {
                any = true;
                call.throwIfCancelled();
                // In a worktree .git is a file, which ".git/" is meant for too.
                if (request.exclude().lists(path, isFolder || isGitFolder)
                        || (isGitFolder && request.exclude().lists(path + "/HEAD", false))) {
                    return false;
                }
                totals.visit();
                Optional<String> withheld = project.visibility().whyWithheld(path, isFolder);
                if (withheld.isPresent()) {
                    report.skip(path, withheld.get());
                }
                return withheld.isEmpty();
            }
        };
        project.folder().readFolder(parent, children);
        if (!children.any
                && limits.transfers().importsLinksAndEmptyFolders()
                && !parent.value().isEmpty()) {
            upload.addFolder(parent);
        }
    }

    private String linkTarget(WorkspacePath link, Path file) throws IOException {
        if (!limits.keepsLinks()) {
            throw link.refusal(
                    ErrorCode.UNSAFE_FILE_TYPE, "is a link, which would end the session at its next run (fail-closed)");
        }
        return LinkTargets.read(file)
                .filter(target -> LinkTargets.reached(link.value(), target)
                        .filter(this::isNamed)
                        .isPresent())
                .orElseThrow(() -> link.refusal(
                        ErrorCode.UNSAFE_FILE_TYPE, "is a link that is absolute, or may lead out of what is imported"));
    }

    private boolean isNamed(String path) {
        return request.paths().stream().anyMatch(named -> named.holds(path));
    }
}
