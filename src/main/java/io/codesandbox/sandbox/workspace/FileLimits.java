package io.codesandbox.sandbox.workspace;

import io.codesandbox.config.Policies;
import io.codesandbox.config.SandboxProperties;
import io.codesandbox.model.PathRules;

/**
 * The largest file or piece of code that a call may submit, how many entries a workspace may be given, and the policies
 * of the calls on it. {@code keepsLinks}: whether a session outlives a link in its workspace.
 */
public record FileLimits(
        long maxFileBytes,
        int maxEntries,
        boolean keepsLinks,
        PathRules paths,
        Policies.Files files,
        Policies.Listings listings,
        Policies.Transfers transfers) {
    public static FileLimits of(SandboxProperties all) {
        Policies policies = Policies.of(all);
        return new FileLimits(
                all.maxFileSize().toBytes(),
                all.maxWorkspaceEntries(),
                !all.failClosed(),
                policies.paths(),
                policies.files(),
                policies.listings(),
                policies.transfers());
    }
}
