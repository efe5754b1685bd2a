package io.codesandbox.sandbox.container;

import static io.codesandbox.engine.EngineErrors.unavailable;

import io.codesandbox.engine.ReportedLimits;
import io.codesandbox.model.Resources;
import io.codesandbox.supervisor.Confinement;
import io.codesandbox.supervisor.Confinement.Safeguard;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Holds what a supervisor found inside its sandbox against what was asked of the engine. Inspection is not enough: some
 * engines report every limit and apply none.
 */
public final class ConfinementCheck {
    private static final String CGROUPS =
            "The engine must have the memory, cpu and pids cgroup controllers: without root, that takes cgroup v2, systemd as the cgroup manager, and Delegate=cpu memory pids.";
    private static final String SWAP = "Turn on swap accounting (swapaccount=1), or turn swap off.";
    private static final String DEFAULTS = "Remove the engine's default or plug-in that changes this.";
    private static final String ENGINE_FILTER = "Turn on the engine's default seccomp profile.";
    private static final String OWN_FILTERS =
            "The runtime must let a process add seccomp filters, and the image must be of the engine's own architecture, x86-64 or arm64.";
    private static final String SIGNALS =
            "An AppArmor or SELinux policy denies signals within the container. Update that policy, or use runc.";

    /** Something that the sandbox lacks, in words that complete "runs without ...", and what to do about it. */
    public record Shortfall(String what, String remedy) {}

    private final List<Shortfall> shortfalls = new ArrayList<>();

    private ConfinementCheck() {}

    /** Empty for a sandbox that code may run in. A limit that is tighter than the one asked for is no shortfall. */
    static List<Shortfall> shortfalls(Confinement found, Resources asked, ReportedLimits reportedLimits) {
        ConfinementCheck check = new ConfinementCheck();
        boolean gvisor = found.has(Safeguard.GVISOR);
        if (!(gvisor && reportedLimits.coversMemory())) {
            check.require(found.memoryBytes() <= asked.memoryBytes(), "the memory limit", CGROUPS);
        }
        if (gvisor) {
            reportedLimits.limits().forEach(limit -> check.require(limit.met(), limit.what(), CGROUPS));
        } else {
            check.require(found.milliCpus() <= Math.ceil(asked.cpus() * 1000), "the CPU limit", CGROUPS);
            check.require(found.processes() <= asked.pids(), "the process limit", CGROUPS);
            check.require(found.swapBytes() == 0, "the swap limit", SWAP);
            check.require(found.has(Safeguard.ENGINE_FILTER), "the engine's seccomp filter", ENGINE_FILTER);
        }
        check.require(found.has(Safeguard.UNPRIVILEGED), "an unprivileged user", DEFAULTS);
        check.require(found.has(Safeguard.READ_ONLY_ROOT), "a read-only root", DEFAULTS);
        check.require(found.has(Safeguard.NO_NEW_PRIVILEGES), "no-new-privileges", OWN_FILTERS);
        check.require(found.has(Safeguard.NO_USER_NAMESPACES), "the filter on user namespaces", OWN_FILTERS);
        check.require(found.has(Safeguard.LOCAL_SOCKETS_ONLY), "the filter on socket families", OWN_FILTERS);
        check.require(found.has(Safeguard.SIGNALS), "a way to kill its programs", SIGNALS);
        return List.copyOf(check.shortfalls);
    }

    public static String causes(List<Shortfall> shortfalls) {
        return "runs without " + shortfalls.stream().map(Shortfall::what).collect(Collectors.joining(", "));
    }

    public static String remedies(List<Shortfall> shortfalls) {
        return shortfalls.stream().map(Shortfall::remedy).distinct().collect(Collectors.joining(" "));
    }

    static void refuse(List<Shortfall> shortfalls) {
        if (!shortfalls.isEmpty()) {
            throw unavailable(
                    "On this engine a sandbox %s, so no code was run. For the user: %s See docs/troubleshooting.md."
                            .formatted(causes(shortfalls), remedies(shortfalls)));
        }
    }

    private void require(boolean holds, String what, String remedy) {
        if (!holds) {
            shortfalls.add(new Shortfall(what, remedy));
        }
    }
}
