package io.codesandbox.model;

import io.codesandbox.support.Sizes;

/** What one sandbox may use. */
public record Resources(long memoryBytes, double cpus, int pids, long workspaceBytes) {
    public static final long TMP_BYTES = 64L * Sizes.MIB;
    public static final long SHARED_MEMORY_BYTES = 16L * Sizes.MIB;
}
