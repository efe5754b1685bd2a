package io.codesandbox.engine.docker;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.codesandbox.model.ErrorCode;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An engine that cannot apply a limit is refused, never used with less. */
class HardeningTest {
    private static void assertUnfit(String reason, ThrowingCallable check) {
        assertThat(assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, check)).hasMessageContaining(reason);
    }

    @Test
    void soundAnswersPass() {
        assertThatCode(() -> new DockerDialect(null, EngineAnswers.json(EngineAnswers.DOCKER_INFO), "runc"))
                .doesNotThrowAnyException();
        assertThatCode(() -> new PodmanDialect(null, EngineAnswers.json(EngineAnswers.PODMAN_INFO), ""))
                .doesNotThrowAnyException();
        assertThatCode(() -> Hardening.verify(EngineAnswers.json(EngineAnswers.CONTAINER), EngineAnswers.RESOURCES))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    /OSType          | "windows"                           | Windows containers
                    /MemoryLimit     | false                               | memory limit
                    /MemoryLimit     | null                                | memory limit
                    /SwapLimit       | false                               | swap limit
                    /CpuCfsQuota     | false                               | CPU limit
                    /PidsLimit       | false                               | process limit
                    /SecurityOptions | ["name=apparmor"]                   | seccomp
                    /SecurityOptions | ["name=seccomp,profile=unconfined"] | seccomp
                    /Runtimes        | {"other": {}}                       | CODE_SANDBOX_RUNTIME
                    """)
    void anUnfitDockerIsRefusedWithTheReason(String pointer, String value, String reason) {
        assertUnfit(
                reason,
                () -> new DockerDialect(null, EngineAnswers.with(EngineAnswers.DOCKER_INFO, pointer, value), "runc"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    /host/cgroupVersion           | "v1"               | cgroup v1
                    /host/cgroupControllers       | ["cpu", "pids"]    | memory cgroup
                    /host/cgroupControllers       | ["memory", "pids"] | cpu cgroup
                    /host/cgroupControllers       | ["cpu", "memory"]  | pids cgroup
                    /host/security/seccompEnabled | false              | seccomp
                    """)
    void anUnfitPodmanIsRefusedWithTheReason(String pointer, String value, String reason) {
        assertUnfit(
                reason,
                () -> new PodmanDialect(null, EngineAnswers.with(EngineAnswers.PODMAN_INFO, pointer, value), ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    /Config/User               | "0:0"                                       | unprivileged user
                    /Mounts                    | [{"Type": "volume"}]                        | volumes
                    /HostConfig/Memory         | 0                                           | memory limit
                    /HostConfig/MemorySwap     | -1                                          | swap limit
                    /HostConfig/CpuQuota       | 200000                                      | CPU limit
                    /HostConfig/PidsLimit      | null                                        | process limit
                    /HostConfig/ReadonlyRootfs | false                                       | read-only root
                    /HostConfig/NetworkMode    | "bridge"                                    | network
                    /HostConfig/LogConfig/Type | "json-file"                                 | logs
                    /HostConfig/Privileged     | true                                        | privileges
                    /HostConfig/CapAdd         | ["SYS_ADMIN"]                               | privileges
                    /HostConfig/SecurityOpt    | []                                          | security options
                    /HostConfig/SecurityOpt    | ["no-new-privileges", "seccomp=unconfined"] | security options
                    /HostConfig/Devices        | [{"PathOnHost": "/dev/fuse"}]               | devices
                    /HostConfig/CapDrop        | []                                          | privileges
                    /HostConfig/AutoRemove     | false                                       | removal
                    /HostConfig/CpuPeriod      | 1000                                        | CPU limit
                    /HostConfig/SecurityOpt    | ["no-new-privileges:false"]                 | security options
                    /HostConfig/CgroupnsMode   | "host"                                      | namespaces
                    /HostConfig/PidMode        | "host"                                      | namespaces
                    /HostConfig/IpcMode        | "host"                                      | namespaces
                    /HostConfig/UTSMode        | "host"                                      | namespaces
                    """)
    void aWeakenedContainerIsRefusedWithTheReason(String pointer, String value, String reason) {
        assertUnfit(
                reason,
                () -> Hardening.verify(
                        EngineAnswers.with(EngineAnswers.CONTAINER, pointer, value), EngineAnswers.RESOURCES));
    }
}
