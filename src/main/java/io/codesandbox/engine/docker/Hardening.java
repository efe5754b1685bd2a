package io.codesandbox.engine.docker;

import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.codesandbox.model.Resources;
import io.codesandbox.model.SandboxException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The settings that every sandbox gets. {@link DockerDialect} and {@link PodmanDialect} spell them for their engine. */
final class Hardening {
    static final int UID = 65_532;
    static final String USER = UID + ":" + UID;
    static final String HOSTNAME = "sandbox";
    static final String SUPERVISOR = "/.sandbox/supervisor";
    static final String WORKSPACE = "/workspace";
    static final String TMP = "/tmp";
    static final long CPU_PERIOD = 100_000;
    static final long OPEN_FILES = 4096;

    private Hardening() {}

    /** Engines add noexec unless told otherwise; native modules in the workspace need exec. */
    static List<String> workspaceOptions(Resources resources, String... owner) {
        return Stream.concat(
                        Stream.of("rw", "exec", "nosuid", "nodev", "size=" + resources.workspaceBytes(), "mode=0700"),
                        Arrays.stream(owner))
                .toList();
    }

    static List<String> tmpOptions(long bytes) {
        return List.of("rw", "noexec", "nosuid", "nodev", "size=" + bytes, "mode=1777");
    }

    static long cpuQuota(Resources resources) {
        return Math.round(resources.cpus() * CPU_PERIOD);
    }

    static List<String> arguments(ContainerEngine.Launch launch) {
        return List.of(Long.toString(launch.lifetime().toSeconds()));
    }

    static Map<String, String> labels(ContainerEngine.Launch launch) {
        return Map.of(
                Labels.MANAGED,
                "true",
                Labels.EXPIRES_AT,
                Long.toString(launch.expiresAt().getEpochSecond()));
    }

    /**
     * Checks a created container before it starts. An engine drops a limit that it cannot apply with no more than a
     * warning, and its own configuration can add mounts and devices.
     */
    static void verify(JsonNode container, Resources resources) {
        JsonNode host = container.path("HostConfig");
        require(USER.equals(container.at("/Config/User").asString("")), "the unprivileged user");
        require(host.path("Memory").asLong(0) == resources.memoryBytes(), "the memory limit");
        require(host.path("MemorySwap").asLong(0) == resources.memoryBytes(), "the swap limit");
        require(
                host.path("CpuQuota").asLong(0) == cpuQuota(resources)
                        && host.path("CpuPeriod").asLong(0) == CPU_PERIOD,
                "the CPU limit");
        require(host.path("PidsLimit").asLong(0) == resources.pids(), "the process limit");
        require(host.path("ReadonlyRootfs").asBoolean(false), "a read-only root");
        require("none".equals(host.path("NetworkMode").asString("")), "the absence of a network");
        require("none".equals(host.at("/LogConfig/Type").asString("")), "the absence of logs");
        require(!host.path("Privileged").asBoolean(true) && host.path("CapAdd").isEmpty(), "the absence of privileges");
        // Podman lists each capability that it would otherwise grant.
        String dropped = host.path("CapDrop").toString();
        require(dropped.contains("\"ALL\"") || dropped.contains("SETUID"), "the absence of privileges");
        require(host.path("AutoRemove").asBoolean(false), "automatic removal");
        String options = host.path("SecurityOpt").toString();
        require(options.contains("\"no-new-privileges\"") && !options.contains("unconfined"), "the security options");
        require(
                container.path("Mounts").isEmpty() && host.path("Devices").isEmpty(),
                "the absence of volumes and devices");
        for (String namespace : List.of("PidMode", "IpcMode", "UTSMode", "CgroupnsMode")) {
            require(!"host".equals(host.path(namespace).asString("")), "private namespaces");
        }
    }

    static void require(boolean applied, String what) {
        if (!applied) {
            throw new SandboxException(
                    ErrorCode.CONTAINER_UNAVAILABLE,
                    "The container engine cannot enforce " + what
                            + ", so it is not used. See docs/troubleshooting.md.");
        }
    }

    static SandboxException unknownRuntime() {
        return new SandboxException(
                ErrorCode.CONTAINER_UNAVAILABLE,
                "The container engine does not offer the runtime that CODE_SANDBOX_RUNTIME names. Configure it there, or unset the setting.");
    }
}
