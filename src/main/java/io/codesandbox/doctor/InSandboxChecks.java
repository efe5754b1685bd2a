package io.codesandbox.doctor;

import io.codesandbox.engine.PodDifference;
import io.codesandbox.engine.SandboxLayout;
import io.codesandbox.model.Resources;
import io.codesandbox.support.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Judges what a program sees of its sandbox. */
final class InSandboxChecks {
    static final String ENGINE_CHANGES =
            "The engine or its runtime changes what the server asks for. Check its configuration and plug-ins, and run no unread code until this passes.";
    static final String USE_RUNC = "Run doctor without gVisor to check this on the host's kernel.";

    /** The mounts that engines add besides the writable folders. None can be written to, or holds data of the host. */
    private static final Pattern USUAL_MOUNT = Pattern.compile(
            "/|/proc(/.*)?|/sys(/.*)?|/dev(/pts|/mqueue)?|/etc/(passwd|group|hosts|hostname|resolv\\.conf)|/run/\\.containerenv");

    /**
     * Loopback, and the unconfigured tunnel devices that some kernels give every namespace. supervisor/network.c has
     * the same list.
     */
    private static final Pattern HARMLESS_INTERFACE =
            Pattern.compile("lo|tunl0|gre0|gretap0|erspan0|ip_vti0|ip6_vti0|sit0|ip6tnl0|ip6gre0");

    private static final String UNIX_FAMILY = "1/0";
    /** As the probe numbers them: unix, inet, inet6 and route netlink. */
    private static final Set<String> LOCAL_FAMILIES = Set.of(UNIX_FAMILY, "2/0", "10/0", "16/0");

    private final ProbeOutput probed;
    private final Resources resources;
    private final Set<PodDifference> differences;

    InSandboxChecks(ProbeOutput probed, Resources resources, Set<PodDifference> differences) {
        this.probed = probed;
        this.resources = resources;
        this.differences = differences;
    }

    /** {@code variables}: the names that programs are meant to get. */
    List<Check> checks(Set<String> variables) {
        return List.of(
                user(),
                capabilities(),
                seccomp(),
                network(),
                socketFamilies(),
                root(),
                mounts(),
                environment(variables),
                cpu(),
                coreDumps());
    }

    private Check user() {
        String id = Integer.toString(SandboxLayout.ID);
        String uid = probed.first("uid");
        List<String> groups =
                probed.all("group").stream().filter(group -> !group.equals(id)).toList();
        boolean expected = differences.contains(PodDifference.USER) ? uid.matches("\\d{10}") : uid.equals(id);
        String gid = probed.first("gid");
        String detail = uid + ":" + gid + (groups.isEmpty() ? ", no other group" : ", also in " + groups);
        return Check.of("user", expected && gid.equals(id) && groups.isEmpty(), detail, ENGINE_CHANGES);
    }

    private Check capabilities() {
        List<String> faults = new ArrayList<>();
        for (String set : List.of("CapInh", "CapPrm", "CapEff", "CapBnd")) {
            if (!probed.status(set).matches("0+")) {
                faults.add(set + " is " + probed.status(set));
            }
        }
        if (!probed.first("no-new-privileges").equals("1")) {
            faults.add("no-new-privileges is off");
        }
        return Check.of("capabilities", faults, "none, and none can be gained", ENGINE_CHANGES);
    }

    /** The supervisor's own filter would show too, so a call that the engine's profile refuses is tried as well. */
    private Check seccomp() {
        if (probed.isGvisor()) {
            return Check.notCheckable(
                    "seccomp", "gVisor serves the system calls itself, and shows no filter", USE_RUNC);
        }
        List<String> faults = new ArrayList<>();
        if (!probed.status("Seccomp").equals("2") || !probed.first("keyring").equals("0")) {
            faults.add("the engine's filter is off");
        }
        if (!probed.first("user-namespace").equals("0")) {
            faults.add("a program can make a user namespace");
        }
        String sound = "filters are on, and refuse the keyring and a user namespace";
        return Check.of("seccomp", faults, sound, "Turn on the engine's default seccomp profile.");
    }

    private Check network() {
        List<String> interfaces = probed.all("interface").stream()
                .filter(line -> line.contains(":"))
                .map(line -> line.substring(0, line.indexOf(':')))
                .toList();
        List<String> faults = new ArrayList<>();
        if (!interfaces.contains("lo")) {
            faults.add("the interfaces cannot be listed");
        }
        interfaces.stream()
                .filter(name -> !HARMLESS_INTERFACE.matcher(name).matches())
                .forEach(name -> faults.add("interface " + name));
        if (probed.all("route").stream().anyMatch(line -> !line.matches("(Iface|lo)\\s.*"))
                || probed.all("route6").stream().anyMatch(line -> !line.endsWith(" lo"))) {
            faults.add("a route that leaves loopback");
        }
        String sound = "loopback only, with no route and no name server beyond it";
        if (!faults.isEmpty()
                && differences.contains(PodDifference.NETWORK)
                && probed.all("socket").isEmpty()) {
            faults.clear();
            sound = "has " + String.join(", ", interfaces) + ", but network sockets are denied";
        }
        probed.all("resolver").stream()
                .filter(line -> line.startsWith("nameserver") && !line.endsWith(" 127.0.0.1"))
                .findAny()
                .ifPresent(line -> faults.add("a name server is configured"));
        return Check.of("network", faults, sound, ENGINE_CHANGES);
    }

    private Check socketFamilies() {
        List<String> made = probed.all("family");
        List<String> faults = made.stream()
                .filter(family -> !LOCAL_FAMILIES.contains(family))
                .map(family -> "a program can make a socket of family/protocol " + family)
                .collect(Collectors.toCollection(ArrayList::new));
        if (!made.contains(UNIX_FAMILY)) {
            faults.add("not even a unix socket could be made");
        }
        return Check.of("socket families", faults, "none but unix, inet, inet6 and route netlink", ENGINE_CHANGES);
    }

    private Check root() {
        ProbeOutput.Mount root = probed.mounts().get("/");
        boolean readOnly = root != null && root.options().contains("ro") && !root.writable();
        return Check.of(
                "read-only root", readOnly, readOnly ? "mounted read-only" : "mounted read-write", ENGINE_CHANGES);
    }

    private Check mounts() {
        Map<String, ProbeOutput.Mount> others = probed.mounts();
        List<String> faults = new ArrayList<>();
        SandboxLayout.writableFolders(resources)
                .forEach((place, bytes) ->
                        fault(others.remove(place), bytes).ifPresent(fault -> faults.add(place + fault)));
        for (ProbeOutput.Mount mount : others.values()) {
            if (!USUAL_MOUNT.matcher(mount.place()).matches() && !isEmptyCover(mount)) {
                faults.add(mount.place() + " is mounted");
            } else if (mount.writable() && !mount.type().equals("mqueue") && !probed.isGvisor()) {
                faults.add(mount.place() + " is writable");
            }
        }
        if (faults.isEmpty() && probed.isGvisor()) {
            return Check.notCheckable("mounts", "no extra mount, but gVisor shows no sizes or options", USE_RUNC);
        }
        String sound = "only /workspace, /tmp and /dev/shm take files, each in memory and of its set size";
        return Check.of("mounts", faults, sound, ENGINE_CHANGES + " Podman adds what its mounts.conf lists.");
    }

    /**
     * Whether this is the tiny tmpfs with which the server hides /run/secrets. The host's folder would be on a larger
     * file system.
     */
    private static boolean isEmptyCover(ProbeOutput.Mount mount) {
        return mount.place().equals(SandboxLayout.COVERED_SECRETS)
                && mount.type().equals("tmpfs")
                && mount.bytes() <= 64 * Sizes.KIB;
    }

    private Optional<String> fault(ProbeOutput.@Nullable Mount mount, long bytes) {
        if (mount == null || !mount.writable()) {
            return Optional.of(" is not a writable mount");
        }
        if (probed.isGvisor()) {
            return Optional.empty();
        }
        // The kernel rounds a size up to whole pages.
        if (!mount.type().equals("tmpfs") || mount.bytes() < bytes || mount.bytes() >= bytes + 64 * Sizes.KIB) {
            return Optional.of(" is " + mount.type() + " of " + Sizes.words(mount.bytes()));
        }
        boolean executable = mount.place().equals(SandboxLayout.WORKSPACE)
                || (mount.place().equals(SandboxLayout.TMP) && resources.executableTmp());
        List<String> wanted = executable ? List.of("nosuid", "nodev") : List.of("nosuid", "nodev", "noexec");
        return differences.contains(PodDifference.MOUNTS) || mount.options().containsAll(wanted)
                ? Optional.empty()
                : Optional.of(" is not " + String.join(",", wanted));
    }

    private Check environment(Set<String> variables) {
        Set<String> seen = new TreeSet<>(probed.all("variable"));
        String remedy = "Run: code-sandbox-mcp setup --rebuild";
        return Check.of("environment", seen.equals(variables), String.join(", ", seen), remedy);
    }

    private Check cpu() {
        String limit = String.join(" ", probed.all("cpu"));
        if (limit.isEmpty()) {
            return Check.notCheckable("CPU limit", "this runtime shows no cgroup", "The inspection covers it.");
        }
        String[] quotaAndPeriod = limit.split(" ", -1);
        if (!limit.matches("\\d{1,12} [1-9]\\d{0,11}")) {
            return Check.fail("CPU limit", "none", ENGINE_CHANGES);
        }
        double cpus = Double.parseDouble(quotaAndPeriod[0]) / Double.parseDouble(quotaAndPeriod[1]);
        return Check.of("CPU limit", Math.abs(cpus - resources.cpus()) < 0.002, cpus + " CPU", ENGINE_CHANGES);
    }

    private Check coreDumps() {
        boolean off = probed.first("core").matches("[01]");
        return Check.of("core dumps", off, off ? "off" : "a program can turn them on", ENGINE_CHANGES);
    }
}
