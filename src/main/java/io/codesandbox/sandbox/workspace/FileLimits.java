package io.codesandbox.sandbox.workspace;

import io.codesandbox.config.SandboxProperties;

/** The largest file or piece of code that a call may submit, and how many entries a workspace may be given. */
public record FileLimits(long maxFileBytes, int maxEntries) {
    public static FileLimits of(SandboxProperties all) {
        return new FileLimits(all.maxFileSize().toBytes(), all.maxWorkspaceEntries());
    }
}
