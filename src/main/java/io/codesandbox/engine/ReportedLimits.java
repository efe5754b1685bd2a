package io.codesandbox.engine;

import java.util.List;

/**
 * What an engine says of the limits that gVisor hides from the sandbox. It is weaker than seeing them from inside, so
 * it counts only there.
 *
 * @param coversMemory true for a Pod, where the size of gVisor's memory is that of all the Pod's containers
 */
public record ReportedLimits(List<Requirement> limits, boolean coversMemory) {
    /** A Pod's limits were checked as the cluster stored it, before it was attached to. */
    public static final ReportedLimits CHECKED_POD = new ReportedLimits(List.of(), true);
}
