package io.codesandbox.project;

import io.codesandbox.project.git.Repositories;

/** The import folder for one call: its entries, which of them may be seen, and its repositories. */
public record ProjectView(HostFolder folder, Visibility visibility, Repositories repositories)
        implements AutoCloseable {
    @Override
    public void close() {
        repositories.close();
    }
}
