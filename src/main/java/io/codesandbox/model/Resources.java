package io.codesandbox.model;

import io.codesandbox.support.Sizes;

/**
 * What one sandbox may use.
 *
 * @param executableTmp whether programs in /tmp may be run, which compilers and test runners need
 */
public record Resources(
        long memoryBytes, double cpus, int pids, long workspaceBytes, long tmpBytes, boolean executableTmp) {
    public static final long SHARED_MEMORY_BYTES = 16L * Sizes.MIB;
}
