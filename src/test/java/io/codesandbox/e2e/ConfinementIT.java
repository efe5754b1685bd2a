package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.Background;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.supervisor.Confinement;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorClient;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real supervisor in real containers that have less than was asked for, as on an engine that misreports. */
class ConfinementIT {
    private static final String SOUND = """
            --rm -i --network=none --user=65532:65532 --cap-drop=ALL --read-only --pids-limit=128 --memory=512m
            --memory-swap=512m --cpus=1.5 --cgroupns=private""";
    private static final Set<Confinement.Safeguard> ALL =
            EnumSet.complementOf(EnumSet.of(Confinement.Safeguard.GVISOR));

    private static Confinement reported(String flags) throws IOException {
        TestEngine.DOCKER.setUp();
        List<String> command = new ArrayList<>(List.of("docker", "run"));
        command.addAll(List.of(flags.strip().split("\\s+")));
        command.addAll(List.of(BuiltInImage.JAVASCRIPT.reference(), "60"));
        Process container = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (Supervisor supervisor = SupervisorClient.connector(Background.HANG, Supervisor.Policy.LOCKED_DOWN)
                .connect(container.getInputStream(), container.getOutputStream(), container.getOutputStream())) {
            return supervisor.confinement();
        }
    }

    /** The flags leave out no-new-privileges, as for rootful Podman under AppArmor. */
    @Test
    void aSoundContainerShowsItsLimitsAndEverySafeguard() throws IOException {
        assertThat(reported(SOUND)).isEqualTo(new Confinement(512 << 20, 0, 1500, 128, ALL));
    }

    @Test
    void limitsThatAreNotAppliedShowAsAbsent() throws IOException {
        Confinement found = reported(SOUND.replaceAll("--(pids-limit|memory|memory-swap|cpus)=\\S+", ""));

        assertThat(found.memoryBytes()).isGreaterThan(1L << 60);
        assertThat(found.milliCpus()).isEqualTo(Confinement.NO_LIMIT);
        assertThat(found.processes()).isGreaterThan(128);
    }

    @ParameterizedTest
    @CsvSource({
        "--user=0, UNPRIVILEGED",
        "--read-only=false, READ_ONLY_ROOT",
        "--security-opt=seccomp=unconfined, ENGINE_FILTER"
    })
    void eachMissingSafeguardShows(String flag, Confinement.Safeguard missing) throws IOException {
        assertLacks(reported(SOUND + " " + flag), missing);
    }

    /** The engine's profile makes the supervisor's call fail, or with error 0 pretends that it worked. */
    @ParameterizedTest
    @CsvSource({"22", "0"})
    void aFilterThatIsNotTakenShows(int error) throws IOException {
        Path profile = Files.writeString(TestEngine.scratch().resolve("seccomp.json"), """
                {"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [{"names": ["prctl"], "action": "SCMP_ACT_ERRNO",
                 "errnoRet": %d, "args": [{"index": 0, "value": 22, "op": "SCMP_CMP_EQ"}]}]}""".formatted(error));

        assertLacks(
                reported(SOUND + " --security-opt=seccomp=" + profile),
                Confinement.Safeguard.NO_USER_NAMESPACES,
                Confinement.Safeguard.LOCAL_SOCKETS_ONLY);
    }

    private static void assertLacks(Confinement found, Confinement.Safeguard... missing) {
        assertThat(ALL).filteredOn(safeguard -> !found.has(safeguard)).containsExactly(missing);
    }
}
