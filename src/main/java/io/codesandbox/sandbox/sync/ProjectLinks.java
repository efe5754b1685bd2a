package io.codesandbox.sandbox.sync;

import io.codesandbox.project.ImportFolder;
import io.codesandbox.sandbox.workspace.Workspace;
import java.util.Optional;

/** Makes each session's link to the project. */
public final class ProjectLinks {
    private final Optional<ImportFolder> source;
    private final MergeBases texts = new MergeBases();

    /** {@code source}: empty if this server has no project sandbox. */
    public ProjectLinks(Optional<ImportFolder> source) {
        this.source = source;
    }

    public boolean enabled() {
        return source.isPresent();
    }

    public ProjectLink forNew(Workspace workspace) {
        return new ProjectLink(this, new Baseline(texts), workspace);
    }

    public ImportFolder source() {
        return source.orElseThrow();
    }

    MergeBases texts() {
        return texts;
    }
}
