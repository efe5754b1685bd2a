package io.codesandbox.sandbox.workspace;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.model.PathRules;
import io.codesandbox.support.Sizes;

/**
 * The largest file or piece of code that a call may submit, how many entries a workspace may be given, and whether
 * file calls are taken as models write them. {@code keepsLinks}: whether a session outlives a link in its workspace.
 */
public record FileLimits(long maxFileBytes, int maxEntries, boolean lenient, boolean keepsLinks) {
    public static FileLimits of(SandboxProperties all) {
        return new FileLimits(all.maxFileSize().toBytes(), all.maxWorkspaceEntries(), all.lenient(), !all.failClosed());
    }

    public PathRules paths() {
        return lenient ? PathRules.LENIENT : PathRules.STRICT;
    }

    /** Clients cut text that is much longer than the lenient default. */
    public int defaultReadBytes() {
        return (lenient ? 32 : 64) * Sizes.KIB;
    }
}
