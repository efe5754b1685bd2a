package io.codesandbox.sandbox.workspace;

import static io.codesandbox.model.SandboxException.invalidRequest;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Outcome;
import io.codesandbox.supervisor.WorkspaceFiles.Status;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.Sizes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Entries of one tree that are written all or none. They may come in portions, and a workspace has one batch at a time. */
public final class Batch {
    private final Workspace workspace;
    private final WorkspaceFiles store;
    private final boolean overwrite;
    private final BiConsumer<WorkspacePath, SandboxException> refused;
    private final BatchStatuses statuses;
    private final Set<String> newFolders = new HashSet<>();
    private int newFiles;
    private int entriesBefore;
    private boolean uncommitted;

    Batch(Workspace workspace, boolean overwrite, BiConsumer<WorkspacePath, SandboxException> refused) {
        this.workspace = workspace;
        this.store = workspace.files();
        this.overwrite = overwrite;
        this.refused = refused;
        this.statuses = new BatchStatuses(store);
    }

    /** Sends a portion, and returns what will become of its entries. */
    public List<WrittenFile> stage(List<Upload> portion, boolean isLast) {
        List<Status> found = statuses.of(portion.stream().map(Upload::path).toList(), isLast);
        BatchPlan plan = new BatchPlan(overwrite, newFolders);
        for (int i = 0; i < portion.size(); i++) {
            try {
                plan.add(portion.get(i), found.get(i));
            } catch (SandboxException refusal) {
                refused.accept(portion.get(i).path(), refusal);
            }
        }
        newFiles += plan.newFiles();
        requireRoomForEntries(isLast);
        uncommitted = true;
        store.stage(plan.uploads());
        return plan.results();
    }

    /** Asks neither what is in the way, nor whether there is room for more entries. */
    void stageUnhindered(List<Upload> files) {
        uncommitted = true;
        store.stage(files);
    }

    public void commit() {
        uncommitted = false;
        requireDone(store.commit(true));
    }

    /** The workspace is counted before anything is staged. A batch of one portion is spared that if a cheaper bound settles it. */
    private void requireRoomForEntries(boolean isLast) {
        int most = workspace.maxEntries();
        int added = newFiles + newFolders.size();
        int room = most - added;
        boolean isFirst = !uncommitted;
        if (isFirst && (!isLast || (added > 0 && store.mostEntries() > room))) {
            entriesBefore = store.scan().entries();
        }
        if (added > 0 && entriesBefore > room) {
            throw full(most + " files and folders").over("max-workspace-entries", most);
        }
    }

    private void requireDone(Outcome outcome) {
        long capacity = workspace.capacity();
        switch (outcome) {
            case DONE -> {}
            case NO_ROOM ->
                throw full(Sizes.words(capacity) + ", in as many files and folders as its memory allows")
                        .over("workspace-size", Sizes.words(capacity));
            case DISTURBED -> throw disturbed("nothing was written");
            case PARTLY_DONE -> throw disturbed("only some were written, each of them whole");
        }
    }

    private static SandboxException disturbed(String consequence) {
        return invalidRequest("A background job changed the files or their folders meanwhile, so " + consequence + ". "
                + Obstacles.TRY_AGAIN);
    }

    private static SandboxException full(String limit) {
        return new SandboxException(
                ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                "The workspace holds at most " + limit + ", so nothing was written. Delete files first.");
    }

    /** Drops what was staged and not committed. */
    void drop() {
        if (uncommitted) {
            uncommitted = false;
            store.commit(false);
        }
    }
}
