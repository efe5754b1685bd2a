package io.codesandbox.sandbox.changes;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.apply.Change;
import io.codesandbox.project.apply.Change.Side;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/**
 * What a sandbox has done to the project, as changes to the host's present files.
 *
 * @param conflicts the paths that are left out, as the host has changed them too
 * @param skipped the reason for each path that is never written
 */
record ChangeSet(List<Item> items, NavigableSet<String> conflicts, NavigableMap<String, String> skipped) {
    /**
     * @param inSandbox the path there, which may differ from the host's in its Unicode form
     * @param own the sandbox's file, before any merge with the host's; null if it has deleted it
     */
    record Item(
            Change change,
            WorkspacePath inSandbox,
            @Nullable Side own) {}

    List<Change> changes() {
        return items.stream().map(Item::change).toList();
    }
}
