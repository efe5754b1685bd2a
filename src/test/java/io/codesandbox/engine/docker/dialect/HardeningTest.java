package io.codesandbox.engine.docker.dialect;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.codesandbox.engine.Requirement;
import io.codesandbox.engine.docker.EngineAnswers;
import io.codesandbox.model.ErrorCode;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** An engine that cannot apply a limit is refused, never used with less. */
class HardeningTest {
    private static final Dialect DOCKER = new DockerDialect(null, EngineAnswers.json(EngineAnswers.DOCKER_INFO), "");

    private static void assertUnfit(String reason, ThrowingCallable check) {
        assertThat(assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, check)).hasMessageContaining(reason);
    }

    @Test
    void soundAnswersPass() {
        assertThatCode(() -> new DockerDialect(null, EngineAnswers.json(EngineAnswers.DOCKER_INFO), "runc"))
                .doesNotThrowAnyException();
        assertThatCode(() -> new PodmanDialect(null, EngineAnswers.json(EngineAnswers.PODMAN_INFO), ""))
                .doesNotThrowAnyException();
        assertThatCode(() ->
                        Hardening.verify(EngineAnswers.json(EngineAnswers.CONTAINER), EngineAnswers.RESOURCES, DOCKER))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    /OSType          | "windows"                           | Windows containers
                    /MemoryLimit     | false                               | memory limit
                    /MemoryLimit     | null                                | memory limit
                    /CpuCfsQuota     | false                               | CPU limit
                    /PidsLimit       | false                               | process limit
                    /SecurityOptions | ["name=apparmor"]                   | seccomp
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
                        EngineAnswers.with(EngineAnswers.CONTAINER, pointer, value), EngineAnswers.RESOURCES, DOCKER));
    }

    private static List<String> doubted(Dialect dialect, JsonNode container) {
        return Requirement.unmet(
                Hardening.verify(container, EngineAnswers.RESOURCES, dialect).limits());
    }

    @Test
    void aDoubtAboutSwapIsLeftForTheSandboxToSettle() {
        JsonNode sound = EngineAnswers.json(EngineAnswers.CONTAINER);
        Dialect doubtful =
                new DockerDialect(null, EngineAnswers.with(EngineAnswers.DOCKER_INFO, "/SwapLimit", "false"), "");

        assertThat(doubted(DOCKER, sound)).isEmpty();
        assertThat(doubted(doubtful, sound)).containsExactly("the swap limit");
        assertThat(doubted(DOCKER, EngineAnswers.with(EngineAnswers.CONTAINER, "/HostConfig/MemorySwap", "-1")))
                .containsExactly("the swap limit");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        /host/cgroupControllers | ["memory", "pids"] | the CPU limit
        /host/cgroupControllers | ["cpu", "memory"]  | the process limit
        /host/cgroupManager     | "cgroupfs"         | the CPU limit,the process limit
        """)
    void soIsADoubtAboutPodmansCgroups(String pointer, String value, String limits) {
        Dialect podman = new PodmanDialect(null, EngineAnswers.with(EngineAnswers.PODMAN_INFO, pointer, value), "");
        assertThat(doubted(podman, EngineAnswers.json(EngineAnswers.CONTAINER))).containsExactly(limits.split(",", -1));
    }

    @Test
    void onlyRootfulPodmanWithAppArmorLeavesNoNewPrivilegesToTheSupervisor() {
        String security = "{\"rootless\": %s, \"seccompEnabled\": true, \"apparmorEnabled\": %s}";
        assertThat(Stream.of(
                        security.formatted(false, true),
                        security.formatted(false, false),
                        security.formatted(true, true)))
                .map(value -> new PodmanDialect(
                                null, EngineAnswers.with(EngineAnswers.PODMAN_INFO, "/host/security", value), "")
                        .setsNoNewPrivileges())
                .containsExactly(false, true, true);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        crun: the requested cgroup controller `cpu` is not available       | cpu
        openat2 /sys/fs/cgroup/a.scope/pids.max: no such file or directory | pids
        """)
    void aStartThatFailsForAMissingControllerNamesIt(String enginesWords, String controller) {
        assertUnfit(
                "without the " + controller + " cgroup controller",
                () -> Hardening.requireControllers(new IllegalStateException(enginesWords)));
    }
}
