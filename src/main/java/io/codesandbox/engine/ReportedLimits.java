package io.codesandbox.engine;

import java.util.List;

/**
 * The limits as the engine reports them. A sandbox normally proves its limits from inside, but gVisor hides them, so
 * only there is the engine's word accepted.
 *
 * @param coversMemory true for a Pod, where gVisor shows the memory of the whole Pod and not that of the sandbox
 */
public record ReportedLimits(List<Requirement> limits, boolean coversMemory) {
    /** A Pod's limits were checked as the cluster stored it, before it was attached to. */
    public static final ReportedLimits CHECKED_POD = new ReportedLimits(List.of(), true);
}
