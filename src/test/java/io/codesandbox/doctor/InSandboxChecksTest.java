package io.codesandbox.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.engine.PodDifference;
import io.codesandbox.model.Resources;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Views that a real sandbox does not give. */
class InSandboxChecksTest {
    private static final String LOOPBACK = """
            interface Inter-|   Receive
            interface     lo: 0 0
            interface  tunl0: 0 0
            route Iface\tDestination
            route6 00000000000000000000000000000001 80 00 lo
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            socket 2                                    | false | PASS
            interface eth0: 0 0;socket 2                | false | FAIL
            interface eth0: 0 0                         | false | FAIL
            route tunl0\t00000000;socket 2              | false | FAIL
            route6 fe80 40 00 tunl0;socket 2            | false | FAIL
            interface eth0: 0 0;route eth0\t00000000    | true  | PASS
            interface eth0: 0 0;resolver nameserver 192.0.2.1 | true | FAIL
            interface eth0: 0 0;socket 10               | true  | FAIL
            """)
    void anInterfacePassesOnlyInAPodThatDeniesSockets(String more, boolean pod, Check.Status expected) {
        assertThat(checks(LOOPBACK + more.replace(';', '\n'), pod))
                .filteredOn(check -> check.name().equals("network"))
                .extracting(Check::status)
                .containsExactly(expected);
    }

    /** The supervisor sets it along with its filter, so leaving out the engine's option does not show here. */
    @ParameterizedTest
    @CsvSource({"1, PASS", "0, FAIL"})
    void havingNoCapabilitiesPassesOnlyIfNoneCanBeGained(int flag, Check.Status expected) {
        String none = "status CapInh:\t0\nstatus CapPrm:\t0\nstatus CapEff:\t0\nstatus CapBnd:\t0\n";
        assertThat(checks(none + "no-new-privileges " + flag, false))
                .filteredOn(check -> check.name().equals("capabilities"))
                .extracting(Check::status)
                .containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource({"2/0, PASS", "16/0, PASS", "40/0, FAIL", "38/0, FAIL", "16/15, FAIL"})
    void onlyLocalSocketFamiliesPass(String family, Check.Status expected) {
        assertThat(checks("family 1/0\nfamily " + family, false))
                .filteredOn(check -> check.name().equals("socket families"))
                .extracting(Check::status)
                .containsExactly(expected);
    }

    @Test
    void aProbeThatSawNothingPassesNothing() {
        assertThat(checks("", false)).hasSize(10).noneMatch(check -> check.status() == Check.Status.PASS);
    }

    private static List<Check> checks(String output, boolean pod) {
        Set<PodDifference> differences = pod ? EnumSet.allOf(PodDifference.class) : Set.of();
        return new InSandboxChecks(
                        new ProbeOutput(output), new Resources(1 << 29, 1, 128, 1 << 26, 64L << 20, false), differences)
                .checks(Set.of("PATH"));
    }
}
