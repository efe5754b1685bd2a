package io.codesandbox.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.concurrent.CompletionException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions about failures that a client is told of. */
public final class Refusals {
    private Refusals() {}

    public static SandboxException assertRefused(ErrorCode code, ThrowingCallable work) {
        Throwable thrown = catchThrowable(work);
        Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
        assertThat(failure).as("a refusal with %s", code).isInstanceOf(SandboxException.class);
        SandboxException refusal = (SandboxException) failure;
        assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(code);
        return refusal;
    }
}
