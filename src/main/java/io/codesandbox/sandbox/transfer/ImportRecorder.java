package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFile;
import io.codesandbox.support.Sizes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jgit.lib.ObjectId;

/** Is told what an import has copied, so that the session's changes can later be told from the host's. */
public interface ImportRecorder {
    /** The largest file whose bytes {@link #keep} is given. */
    int MOST_KEPT = 4 * Sizes.MIB;

    /** If not, it needs no file's bytes or git object. */
    boolean records();

    /** Whether the session has its repositories already, so that an import leaves each .git alone. */
    boolean hasOwnRepositories();

    /** Comes first, and returns what is to be imported. */
    Import.Request prepare(Import.Request request);

    /** The files that make must see as new when they are replaced, since something may have been built from the sandbox's own. */
    Set<WorkspacePath> editedAmong(List<WorkspacePath> paths, CallContext call);

    /** For content that git does not have, as it passes, on any thread. The import may yet fail. */
    void keep(HostFile.Content content);

    void copied(WorkspacePath path, FileVersion version, Optional<ObjectId> blob);

    void finished(Import.Request request);
}
