package io.codesandbox.mcp.transport;

import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The process that started this one. When it dies, stdin stays open if another process inherited the pipe. */
public final class ParentProcess {
    private ParentProcess() {}

    /**
     * Returns a test of whether the current parent has ended. If it cannot be seen, as from inside a container, the
     * test is always false.
     */
    public static BooleanSupplier watch() {
        ProcessHandle self = ProcessHandle.current();
        Optional<ProcessHandle> first = self.parent().filter(ProcessHandle::isAlive);
        // A dead parent counts as alive until it is reaped, but its children get a new parent at once, so that is what
        // is watched. Out of file descriptors, every lookup fails, so this process's own must still succeed.
        return () -> first.isPresent() && !self.parent().equals(first) && self.isAlive();
    }
}
