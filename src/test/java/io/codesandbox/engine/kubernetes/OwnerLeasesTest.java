package io.codesandbox.engine.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnerLeasesTest {
    private static Lease madeAt(String time) {
        return new LeaseBuilder()
                .withNewMetadata()
                .withCreationTimestamp(time)
                .endMetadata()
                .build();
    }

    /** The last Pod can start after six hours, wait four as a spare, and live four more. */
    @ParameterizedTest
    @CsvSource({"2030-01-02T12:00:00Z, false", "2030-01-01T21:00:00Z, false", "2030-01-01T11:59:59Z, true"})
    void aLeaseIsSweptOnlyWhenNoPodCanStillNeedIt(String made, boolean abandoned) {
        assertThat(OwnerLeases.isAbandoned(madeAt(made), madeAt("2030-01-02T12:00:00Z")))
                .isEqualTo(abandoned);
    }
}
