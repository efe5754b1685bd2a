package io.codesandbox.mcp.transport;

import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The process that started this one. When it dies, stdin stays open if another process inherited the pipe. */
public final class ParentProcess {
    private ParentProcess() {}

    /** Tells whether the present parent has gone since. One that cannot be seen, as from a container, never has. */
    public static BooleanSupplier watch() {
        ProcessHandle self = ProcessHandle.current();
        Optional<ProcessHandle> first = self.parent().filter(ProcessHandle::isAlive);
        // A dead parent counts as alive until it is reaped, but its children are handed on at once. Where no process
        // can be looked up, for lack of descriptors, this one seems dead as well.
        return () -> first.isPresent() && !self.parent().equals(first) && self.isAlive();
    }
}
