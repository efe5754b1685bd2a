package io.codesandbox.sandbox.container;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.engine.ReportedLimits;
import io.codesandbox.engine.Requirement;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Resources;
import io.codesandbox.sandbox.SandboxRig;
import io.codesandbox.supervisor.Confinement;
import io.codesandbox.supervisor.Confinement.Safeguard;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A sandbox runs code only if it shows, from inside, what was asked of the engine. */
class ConfinementCheckTest {
    private static final long MEMORY = 512L << 20;
    private static final long NONE = Confinement.NO_LIMIT;
    private static final Resources ASKED = new Resources(MEMORY, 1, 128, 64L << 20, 64L << 20, false);
    private static final ReportedLimits SOUND_ENGINE =
            new ReportedLimits(List.of(new Requirement("the CPU limit", true)), false);
    private static final Set<Safeguard> ON_LINUX = EnumSet.complementOf(EnumSet.of(Safeguard.GVISOR));
    private static final Set<Safeguard> ON_GVISOR = EnumSet.complementOf(EnumSet.of(Safeguard.ENGINE_FILTER));

    private static List<String> lacks(Confinement found, ReportedLimits word) {
        return ConfinementCheck.shortfalls(found, ASKED, word).stream()
                .map(ConfinementCheck.Shortfall::what)
                .toList();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            536870912, 0, 1000, 128,
            268435456, 0,  500,  64,
            536870913, 0, 1000, 128, the memory limit
            536870912, 1, 1000, 128, the swap limit
            536870912, 0, 1001, 128, the CPU limit
            536870912, 0, 1000, 129, the process limit
            """)
    void eachLimitMustBeAtLeastAsTightAsAsked(long memory, long swap, long milliCpus, long processes, String lacking) {
        assertThat(lacks(new Confinement(memory, swap, milliCpus, processes, ON_LINUX), SOUND_ENGINE))
                .isEqualTo(Stream.ofNullable(lacking).toList());
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "GVISOR")
    void noSafeguardMayBeMissing(Safeguard missing) {
        Set<Safeguard> others = EnumSet.complementOf(EnumSet.of(Safeguard.GVISOR, missing));
        assertThat(lacks(new Confinement(MEMORY, 0, 1000, 128, others), SOUND_ENGINE))
                .hasSize(1);
    }

    @Test
    void underGvisorTheEnginesWordStandsInForAllButMemory() {
        Confinement limited = new Confinement(MEMORY, NONE, NONE, NONE, ON_GVISOR);
        Confinement larger = new Confinement(2 * MEMORY, NONE, NONE, NONE, ON_GVISOR);
        ReportedLimits doubtful = new ReportedLimits(List.of(new Requirement("the CPU limit", false)), false);

        assertThat(lacks(limited, SOUND_ENGINE)).isEmpty();
        assertThat(lacks(limited, doubtful)).containsExactly("the CPU limit");
        assertThat(lacks(larger, SOUND_ENGINE)).containsExactly("the memory limit");
        assertThat(lacks(larger, ReportedLimits.CHECKED_POD)).isEmpty();
    }

    @Test
    void aSandboxThatFallsShortRunsNothingAndIsRemoved(@TempDir Path folder) {
        SandboxRig rig = new SandboxRig(folder);
        rig.onGreeting = supervisor -> supervisor.confinement = new Confinement(NONE, 0, NONE, NONE, ON_LINUX);

        assertThat(assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, () -> rig.runOnce(new CallContext())))
                .hasMessageContaining("without the memory limit, the CPU limit, the process limit")
                .hasMessageContaining("systemd as the cgroup manager");
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, rig::open);
        assertThat(rig.supervisors).hasSize(2).allMatch(supervisor -> supervisor.programs.isEmpty());
        assertThat(rig.engine.containers).isEmpty();
    }
}
