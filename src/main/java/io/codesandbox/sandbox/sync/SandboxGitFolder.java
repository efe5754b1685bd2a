package io.codesandbox.sandbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.git.GitFile;
import io.codesandbox.sandbox.transfer.GitUploads;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.support.Fingerprinter;
import io.codesandbox.support.Sizes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.eclipse.jgit.lib.ObjectId;

/** A .git in the sandbox, as far as following the host has to look into it. What it says decides nothing on the host. */
record SandboxGitFolder(WorkspacePath path, Workspace workspace) {
    private static final int MAX_REF_BYTES = 256 * Sizes.KIB;
    private static final int MAX_ENTRIES = 200_000;

    /** What HEAD holds: a ref's name, or a commit's ID. */
    String head() {
        return text("HEAD").replaceFirst("^ref: ", "").strip();
    }

    /** {@code ref}: HEAD counts only if it is detached. */
    Optional<ObjectId> tipOf(String ref) {
        return Optional.of(text(ref).strip())
                .filter(ObjectId::isId)
                .or(() -> text("packed-refs")
                        .lines()
                        .filter(line -> line.endsWith(" " + ref))
                        .map(line -> line.split(" ", 2)[0])
                        .filter(ObjectId::isId)
                        .findFirst())
                .map(ObjectId::fromString);
    }

    private String text(String name) {
        Fingerprinter content = new Fingerprinter(MAX_REF_BYTES);
        workspace.files().read(path.child(name), 0, MAX_REF_BYTES, content::add);
        return new String(content.kept().orElseThrow(), UTF_8);
    }

    /** Whether all these files of it are still there. */
    boolean has(Collection<String> names) {
        return workspace.files().stat(names.stream().map(path::child).toList()).stream()
                .allMatch(status -> status.kind() == Kind.FILE);
    }

    void write(List<GitFile> files) {
        workspace.upload(GitUploads.of(path, files), true, (refused, refusal) -> {
            throw refusal;
        });
    }

    void delete(String name) {
        workspace.files().delete(List.of(path.child(name)));
    }

    void remove() {
        List<WorkspacePath> entries = new ArrayList<>(List.of(path));
        for (WorkspaceFiles.Entry entry : workspace
                .files()
                .list(path, WorkspacePath.MAX_DEPTH, MAX_ENTRIES, List.of())
                .entries()) {
            try {
                entries.add(path.child(entry.path()));
            } catch (SandboxException notGitsOwn) {
                // Git makes no name that a workspace path cannot have.
            }
        }
        workspace.files().delete(entries);
        entries.sort(Comparator.reverseOrder());
        workspace.files().removeEmptyFolders(entries);
    }
}
