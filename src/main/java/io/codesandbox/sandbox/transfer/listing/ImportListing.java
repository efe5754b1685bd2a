package io.codesandbox.sandbox.transfer.listing;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.ImportFolder;
import io.codesandbox.project.PatternList;
import io.codesandbox.project.ProjectView;
import io.codesandbox.sandbox.workspace.FileResults.FileType;
import io.codesandbox.sandbox.workspace.FileResults.Listed;
import io.codesandbox.sandbox.workspace.FileResults.ListedFile;
import io.codesandbox.sandbox.workspace.Workspace;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows what there is to import. It goes level by level, so a listing that is cut still has the top of the tree. */
public final class ImportListing implements HostFolder.Visitor {
    private static final int MAX_LISTED = 300;

    private final ProjectView project;
    private final WorkspacePath top;
    private final @Nullable PatternList pattern;
    private final CallContext call;
    private final Deque<WorkspacePath> folders = new ArrayDeque<>();
    private final List<ListedFile> found = new ArrayList<>();
    private int visited;
    private boolean truncated;

    private ImportListing(ProjectView project, WorkspacePath top, @Nullable PatternList pattern, CallContext call) {
        this.project = project;
        this.top = top;
        this.pattern = pattern;
        this.call = call;
    }

    public static Listed run(ImportFolder source, WorkspacePath path, @Nullable PatternList pattern, CallContext call) {
        call.reserveMemory(200L * HostFolder.MAX_FOLDER_ENTRIES);
        try (ProjectView project = source.open()) {
            return new ImportListing(project, path, pattern, call).list(project.folder());
        } catch (IOException e) {
            throw HostFolder.failure("The import folder could not be read", e);
        }
    }

    private Listed list(HostFolder folder) throws IOException {
        Optional<String> withheld = project.visibility().whyWithheld(folder, top);
        if (withheld.isPresent()) {
            throw top.refusal(ErrorCode.INVALID_PATH, withheld.get() + ", so it is neither listed nor imported");
        }
        BasicFileAttributes attributes = folder.look(top)
                .orElseThrow(() -> top.refusal(
                        ErrorCode.FILE_NOT_FOUND,
                        "does not exist in the import folder",
                        "Leave it out to see what does."));
        if (type(attributes) != FileType.DIRECTORY) {
            return new Listed(List.of(listed(top.value(), attributes)), false);
        }
        folder.readFolder(top, this);
        boolean missed = false;
        while (!truncated && !folders.isEmpty()) {
            call.throwIfCancelled();
            try {
                folder.readFolder(folders.removeFirst(), this);
            } catch (SandboxException | NoSuchFileException unreadable) {
                missed = true;
            }
        }
        found.sort(Comparator.comparing(ListedFile::path));
        return new Listed(found, truncated || missed);
    }

    @Override
    public void entry(WorkspacePath path, Path file, BasicFileAttributes attributes) {
        if (add(listed(path.value(), attributes))
                && type(attributes) == FileType.DIRECTORY
                && !Workspace.foldedBelow(top).contains(file.getFileName().toString())) {
            folders.add(path);
        }
    }

    /** Listed all the same, so that the model can tell the user what to rename. */
    @Override
    public void misnamed(String path, Path file, SandboxException refusal) {
        add(new ListedFile(WorkspacePath.printable(path), FileType.OTHER, 0));
    }

    /** Returns whether to look inside. The pattern may start at the import folder, or at the listed one. */
    private boolean add(ListedFile entry) {
        truncated |= ++visited > HostFolder.MAX_FOLDER_ENTRIES;
        boolean isFolder = entry.type() == FileType.DIRECTORY;
        if (truncated
                || project.visibility().whyWithheld(entry.path(), isFolder).isPresent()) {
            return false;
        }
        String belowTop = entry.path()
                .substring(Math.min(entry.path().length(), top.below("").length()));
        if (pattern == null || pattern.lists(entry.path(), isFolder) || pattern.lists(belowTop, isFolder)) {
            truncated = found.size() == MAX_LISTED;
            if (!truncated) {
                found.add(entry);
            }
        }
        return true;
    }

    private static ListedFile listed(String path, BasicFileAttributes attributes) {
        return new ListedFile(path, type(attributes), attributes.isRegularFile() ? attributes.size() : 0);
    }

    private static FileType type(BasicFileAttributes attributes) {
        if (attributes.isRegularFile()) {
            return FileType.FILE;
        }
        return attributes.isDirectory() && !attributes.isOther() ? FileType.DIRECTORY : FileType.OTHER;
    }
}
