package io.codesandbox.sandbox.workspace;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.supervisor.WorkspaceFiles.Status;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** What is at each path of a batch. Most of a large one goes into new folders, whose entries need no asking about. */
final class BatchStatuses {
    private static final int LARGE = 1000;
    private static final Status NOTHING = new Status(Kind.MISSING, 0, 0);

    private BatchStatuses() {}

    static List<Status> of(List<WorkspacePath> paths, WorkspaceFiles store) {
        if (paths.size() < LARGE) {
            return store.stat(paths);
        }
        List<WorkspacePath> tops =
                paths.stream().map(WorkspacePath::top).distinct().toList();
        Iterator<Status> topStatuses = store.stat(tops).iterator();
        Set<WorkspacePath> missing = new HashSet<>();
        for (WorkspacePath top : tops) {
            if (topStatuses.next().kind() == Kind.MISSING) {
                missing.add(top);
            }
        }
        Iterator<Status> asked = store.stat(paths.stream()
                        .filter(path -> !missing.contains(path.top()))
                        .toList())
                .iterator();
        return paths.stream()
                .map(path -> missing.contains(path.top()) ? NOTHING : asked.next())
                .toList();
    }
}
