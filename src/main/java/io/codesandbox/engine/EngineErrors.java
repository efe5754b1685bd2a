package io.codesandbox.engine;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import org.jspecify.annotations.Nullable;

/** The failure that engines report most. The engine's own words go only in the cause. */
public final class EngineErrors {
    private EngineErrors() {}

    /** Trying again will not help until the user has done something. */
    public static SandboxException unavailable(String message) {
        return unavailable(message, null);
    }

    public static SandboxException unavailable(String message, @Nullable Throwable cause) {
        return new SandboxException(ErrorCode.CONTAINER_UNAVAILABLE, message, cause);
    }
}
