package io.codesandbox.sandbox.sync;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.SyncNotes;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.scan.ProjectScanner;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What a session that follows the host has yet to do, and what it has to tell. */
final class SyncState implements ProjectScanner.Listener {
    static final String NO_ROOM = "does not fit in the workspace";

    /** Paths whose state on the host may differ from the baseline. One stays until it has been dealt with. */
    final NavigableSet<WorkspacePath> pending = new TreeSet<>();

    final NavigableSet<WorkspacePath> conflicts = new TreeSet<>();
    final NavigableSet<WorkspacePath> newFolders = new TreeSet<>();
    final NavigableSet<WorkspacePath> goneFolders = new TreeSet<>();
    /** Files of the project that the sandbox lacks, each with the reason. */
    final Map<WorkspacePath, String> leftOut = new HashMap<>();

    private final NavigableSet<WorkspacePath> synced = new TreeSet<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Map<String, String> untold = new LinkedHashMap<>();
    /** Whether a call has had the first copy. Until then files keep their times, and none counts as synced. */
    boolean loaded;
    /** Whether the set of files that git must not take for deleted has changed. */
    boolean leftOutChanged;

    @Override
    public void file(WorkspacePath path) {
        pending.add(path);
    }

    @Override
    public void folder(WorkspacePath path, boolean exists) {
        (exists ? goneFolders : newFolders).remove(path);
        (exists ? newFolders : goneFolders).add(path);
    }

    @Override
    public void cannotBeCopied(String path, String reason) {
        untold.put(path, reason);
        leftOutChanged = true;
    }

    void note(String sentence) {
        notes.add(sentence);
    }

    /** Nothing more is to be done about it. */
    void finish(WorkspacePath path) {
        pending.remove(path);
        conflicts.remove(path);
        leftOutChanged |= leftOut.remove(path) != null;
    }

    void carriedIn(WorkspacePath path) {
        finish(path);
        if (loaded) {
            synced.add(path);
        }
    }

    void conflict(WorkspacePath path) {
        finish(path);
        conflicts.add(path);
    }

    /** {@code retried}: whether each call tries it again, and says so if that fails. */
    void leaveOut(WorkspacePath path, String reason, boolean retried) {
        boolean known = reason.equals(leftOut.put(path, reason));
        leftOutChanged |= !known;
        conflicts.remove(path);
        if (retried || !known) {
            untold.put(path.value(), reason);
        }
        if (!retried) {
            pending.remove(path);
        }
    }

    boolean hasAnythingToTell() {
        return !notes.isEmpty() || !untold.isEmpty();
    }

    /** Passes on what has not been told yet. It is kept for the next call if this one is cancelled. */
    void tell(CallContext call) {
        if (call.isCancelled()) {
            return;
        }
        SyncNotes told = call.syncNotes();
        notes.stream().limit(SyncNotes.MAX_PATHS).forEach(told::hint);
        told.synced(synced.stream().map(WorkspacePath::value).toList());
        told.conflicts(conflicts.stream().map(WorkspacePath::value).toList());
        if (!untold.isEmpty()) {
            String named = untold.entrySet().stream()
                    .limit(SyncNotes.MAX_PATHS)
                    .map(entry -> WorkspacePath.printable(entry.getKey()) + " " + entry.getValue())
                    .collect(Collectors.joining("; "));
            int more = untold.size() - SyncNotes.MAX_PATHS;
            told.hint("Not copied from the user's project: " + named + (more > 0 ? "; and " + more + " more." : "."));
        }
        notes.clear();
        synced.clear();
        untold.clear();
    }

    void copyTo(SyncState other) {
        other.conflicts.addAll(conflicts);
        other.leftOut.putAll(leftOut);
        other.loaded = loaded;
    }
}
