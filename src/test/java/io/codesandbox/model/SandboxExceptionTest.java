package io.codesandbox.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SandboxExceptionTest {
    @Test
    void theFaultIsTheMessageLessItsOutcome() {
        SandboxException failure = SandboxException.withOutcome(ErrorCode.TIMEOUT, "No fork", "too slow.", null);
        assertThat(failure).hasMessage("No fork: too slow.");
        assertThat(failure.fault()).isEqualTo("too slow.");
        assertThat(SandboxException.invalidRequest("Too large.").fault()).isEqualTo("Too large.");
    }
}
