package io.codesandbox.sandbox.container;

import static io.codesandbox.engine.EngineErrors.unavailable;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.supervisor.SupervisorException;

/** What the client is told when a sandbox stops working in the middle of a call. */
public final class SupervisorFailures {
    private static final String REMOVED = " The sandbox was removed; start again in a new one.";

    private SupervisorFailures() {}

    public static SandboxException explain(SupervisorException cause, boolean duringRun) {
        for (Throwable link = cause; link != null; link = link.getCause()) {
            if (link instanceof SandboxException enginesReason) {
                return new SandboxException(enginesReason.code(), enginesReason.getMessage() + REMOVED, cause);
            }
        }
        return switch (cause.fault()) {
            case GONE ->
                unavailable(
                        "The container stopped unexpectedly: it was ended from outside, or it ran out of memory or processes."
                                + REMOVED,
                        cause);
            case SILENT ->
                duringRun
                        ? new SandboxException(
                                ErrorCode.PROCESS_CLEANUP_FAILED,
                                "The program's processes were not seen to end." + REMOVED,
                                cause)
                        : new SandboxException(
                                ErrorCode.TIMEOUT, "The sandbox did not answer in time." + REMOVED, cause);
            case GARBLED ->
                new SandboxException(ErrorCode.INTERNAL_ERROR, "The sandbox gave an invalid answer." + REMOVED, cause);
        };
    }

    public static SandboxException removalFailed() {
        return new SandboxException(
                ErrorCode.CONTAINER_REMOVAL_FAILED,
                "The session has ended, but the engine has not confirmed its container's removal. The server keeps trying; so does destroy_sandbox.");
    }
}
