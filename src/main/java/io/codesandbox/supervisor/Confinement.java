package io.codesandbox.supervisor;

import java.util.Set;

/**
 * What a supervisor found its sandbox to be held to, by asking the kernel before any code ran. A limit that is not in
 * force, or that the kernel does not show, is {@link #NO_LIMIT}.
 */
public record Confinement(long memoryBytes, long swapBytes, long milliCpus, long processes, Set<Safeguard> safeguards) {
    public static final long NO_LIMIT = Long.MAX_VALUE;

    /** In the order of their bits; containers/native/supervisor/protocol.h says what each means. */
    public enum Safeguard {
        UNPRIVILEGED,
        NO_NEW_PRIVILEGES,
        READ_ONLY_ROOT,
        ENGINE_FILTER,
        NO_USER_NAMESPACES,
        LOCAL_SOCKETS_ONLY,
        SIGNALS,
        GVISOR
    }

    static Confinement read(Reply reply) {
        return new Confinement(reply.size(), reply.size(), reply.size(), reply.size(), reply.bits(Safeguard.values()));
    }

    public boolean has(Safeguard safeguard) {
        return safeguards.contains(safeguard);
    }
}
