package io.codesandbox.engine.docker.dialect;

import static io.codesandbox.engine.EngineErrors.unavailable;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.ReportedLimits;
import io.codesandbox.engine.Requirement;
import io.codesandbox.engine.SandboxLayout;
import io.codesandbox.model.Resources;
import io.codesandbox.model.SandboxException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The settings that every sandbox gets. {@link DockerDialect} and {@link PodmanDialect} spell them for their engine. */
public final class Hardening {
    static final String USER = SandboxLayout.ID + ":" + SandboxLayout.ID;
    static final long CPU_PERIOD = 100_000;
    static final long OPEN_FILES = 4096;

    /**
     * The core dump limit, too small for any dump. Unlike 0, it also stops a dump to a handler on the host, which is
     * what a core_pattern that is a pipe does.
     */
    static final long CORE_BYTES = 1;

    private static final Pattern MISSING_CONTROLLER = Pattern.compile(
            "controller .(cpu|memory|pids). is not available|\\b(cpu|memory|pids)\\.max\\b.{0,40}[Nn]o such file");

    private Hardening() {}

    /** Engines add noexec unless told otherwise; native modules in the workspace need exec. */
    static List<String> workspaceOptions(Resources resources, String... owner) {
        return Stream.concat(
                        Stream.of("rw", "exec", "nosuid", "nodev", "size=" + resources.workspaceBytes(), "mode=0700"),
                        Arrays.stream(owner))
                .toList();
    }

    static List<String> tmpOptions(Resources resources) {
        return scratchOptions(resources.tmpBytes(), resources.executableTmp());
    }

    static List<String> sharedMemoryOptions() {
        return scratchOptions(Resources.SHARED_MEMORY_BYTES, false);
    }

    private static List<String> scratchOptions(long bytes, boolean executable) {
        return List.of("rw", executable ? "exec" : "noexec", "nosuid", "nodev", "size=" + bytes, "mode=1777");
    }

    static long cpuQuota(Resources resources) {
        return Math.round(resources.cpus() * CPU_PERIOD);
    }

    static List<String> arguments(ContainerEngine.Launch launch) {
        return List.of(Long.toString(launch.lifetime().toSeconds()));
    }

    /**
     * Checks a created container before it starts. An engine drops a limit that it cannot apply with no more than a
     * warning, and its own configuration can add mounts and devices.
     */
    public static ReportedLimits verify(JsonNode container, Resources resources, Dialect dialect) {
        requirements(container, resources, dialect)
                .forEach(requirement -> require(requirement.met(), requirement.what()));
        // The engine may drop the swap limit because the machine has no swap. Only the sandbox can tell, so it is not
        // required here.
        Requirement swap = new Requirement(
                "the swap limit", container.at("/HostConfig/MemorySwap").asLong(0) == resources.memoryBytes());
        Stream<Requirement> limits = Stream.concat(Stream.of(swap), dialect.claimedLimits().stream());
        return new ReportedLimits(limits.distinct().toList(), false);
    }

    public static List<Requirement> requirements(JsonNode container, Resources resources, Dialect dialect) {
        JsonNode host = container.path("HostConfig");
        // Podman reports "drop all" as a list of the capabilities that it would otherwise have granted.
        String dropped = host.path("CapDrop").toString();
        String options = host.path("SecurityOpt").toString();
        boolean cpu = host.path("CpuQuota").asLong(0) == cpuQuota(resources)
                && host.path("CpuPeriod").asLong(0) == CPU_PERIOD;
        boolean unprivileged = !host.path("Privileged").asBoolean(true)
                && host.path("CapAdd").isEmpty()
                && (dropped.contains("\"ALL\"") || dropped.contains("SETUID"));
        boolean noNewPrivileges = options.contains("\"no-new-privileges\"") || !dialect.setsNoNewPrivileges();
        boolean unmounted =
                container.path("Mounts").isEmpty() && host.path("Devices").isEmpty();
        Stream<String> namespaces = Stream.of("/PidMode", "/IpcMode", "/UTSMode", "/CgroupnsMode");
        return List.of(
                new Requirement("the unprivileged user", is(container, "/Config/User", USER)),
                new Requirement("the memory limit", host.path("Memory").asLong(0) == resources.memoryBytes()),
                new Requirement("the CPU limit", cpu),
                new Requirement("the process limit", host.path("PidsLimit").asLong(0) == resources.pids()),
                new Requirement("a read-only root", host.path("ReadonlyRootfs").asBoolean(false)),
                new Requirement("the absence of a network", is(host, "/NetworkMode", "none")),
                new Requirement("the absence of logs", is(host, "/LogConfig/Type", "none")),
                new Requirement("the absence of privileges", unprivileged),
                new Requirement("automatic removal", host.path("AutoRemove").asBoolean(false)),
                new Requirement("the security options", noNewPrivileges && !options.contains("unconfined")),
                new Requirement("the absence of volumes and devices", unmounted),
                new Requirement("private namespaces", namespaces.noneMatch(mode -> is(host, mode, "host"))));
    }

    private static boolean is(JsonNode answer, String pointer, String value) {
        return value.equals(answer.at(pointer).asString(""));
    }

    static void require(boolean applied, String what) {
        if (!applied) {
            throw unavailable("The container engine cannot enforce " + what
                    + ", so it is not used. See docs/troubleshooting.md.");
        }
    }

    /** Explains a failed start by a missing cgroup controller, if that is what the runtime complained of. */
    public static void requireControllers(RuntimeException failedStart) {
        Matcher missing = MISSING_CONTROLLER.matcher(String.valueOf(failedStart.getMessage()));
        if (missing.find()) {
            require(
                    false,
                    "limits without the " + requireNonNullElse(missing.group(1), missing.group(2))
                            + " cgroup controller");
        }
    }

    public static SandboxException unknownRuntime() {
        return unavailable(
                "The container engine does not offer the runtime that CODE_SANDBOX_RUNTIME names. Configure it there, or unset the setting.");
    }
}
