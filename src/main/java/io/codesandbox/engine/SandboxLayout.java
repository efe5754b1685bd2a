package io.codesandbox.engine;

import io.codesandbox.model.Resources;
import java.util.Map;
import java.util.TreeMap;

/** What is the same inside every sandbox, whichever engine starts it. */
public final class SandboxLayout {
    /** Every sandbox's group ID. It is also the user ID, except in a Pod, which gets a random one. */
    public static final int ID = 65_532;

    public static final String HOSTNAME = "sandbox";
    public static final String SUPERVISOR = "/.sandbox/supervisor";
    public static final String WORKSPACE = "/workspace";
    public static final String TMP = "/tmp";
    public static final String SHARED_MEMORY = "/dev/shm";

    /** Where Podman on Fedora and RHEL mounts the host's subscription keys, unless something else is mounted there. */
    public static final String COVERED_SECRETS = "/run/secrets";

    private SandboxLayout() {}

    /** The folders that a program can write to, with their sizes. */
    public static Map<String, Long> writableFolders(Resources resources) {
        return new TreeMap<>(Map.of(
                WORKSPACE, resources.workspaceBytes(),
                TMP, resources.tmpBytes(),
                SHARED_MEMORY, Resources.SHARED_MEMORY_BYTES));
    }
}
