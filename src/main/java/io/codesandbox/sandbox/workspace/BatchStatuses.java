package io.codesandbox.sandbox.workspace;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.supervisor.WorkspaceFiles.Status;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** What is at each path of a batch. Most of a large one goes into new folders, whose entries need no asking about. */
final class BatchStatuses {
    private static final int LARGE = 1000;
    private static final Status NOTHING = new Status(Kind.MISSING, 0, 0);

    private final WorkspaceFiles store;
    private final Set<WorkspacePath> seenTops = new HashSet<>();
    private final Set<WorkspacePath> missingTops = new HashSet<>();

    BatchStatuses(WorkspaceFiles store) {
        this.store = store;
    }

    /** For one portion of the batch. */
    List<Status> of(List<WorkspacePath> paths, boolean isLast) {
        List<WorkspacePath> tops = paths.stream().map(WorkspacePath::top).toList();
        if (!isLast || paths.size() >= LARGE) {
            List<WorkspacePath> unseen = tops.stream().filter(seenTops::add).toList();
            Iterator<Status> found = store.stat(unseen).iterator();
            unseen.stream().filter(top -> found.next().kind() == Kind.MISSING).forEach(missingTops::add);
        }
        Iterator<Status> asked = store.stat(IntStream.range(0, paths.size())
                        .filter(i -> !missingTops.contains(tops.get(i)))
                        .mapToObj(paths::get)
                        .toList())
                .iterator();
        return tops.stream()
                .map(top -> missingTops.contains(top) ? NOTHING : asked.next())
                .toList();
    }
}
