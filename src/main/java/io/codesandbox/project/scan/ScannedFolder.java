package io.codesandbox.project.scan;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFile;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A folder of the project, as the last scan left it. Its entries go by name. */
final class ScannedFolder {
    record Entry(WorkspacePath path, HostFile file, Stamp stamp) {}

    final WorkspacePath path;
    final Map<String, ScannedFolder> folders = new HashMap<>();
    final Map<String, Entry> files = new HashMap<>();
    /** The entries that are on the host but no part of the project, each with the reason. */
    final Map<String, String> passedOver = new HashMap<>();
    /** The files in it that decide what belongs, such as .gitignore. */
    final Map<String, Stamp> rules = new HashMap<>();

    boolean hasGit;

    @Nullable
    Stamp stamp;

    ScannedFolder(WorkspacePath path) {
        this.path = path;
    }

    void forEachFolder(Consumer<ScannedFolder> action) {
        action.accept(this);
        folders.values().forEach(folder -> folder.forEachFolder(action));
    }
}
