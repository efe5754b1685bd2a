package io.codesandbox.engine;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import java.util.function.Consumer;

/** Builds images, for {@code setup}. Failures are {@link SandboxException}s. */
public interface ImageBuilder {
    /** Builds a built-in image unless it is current, and returns whether it did. */
    boolean build(BuiltInImage image, boolean evenIfCurrent, Consumer<String> progress);

    /** Adds the supervisor to a profile's custom image now, so that its first call need not wait. */
    void derive(SandboxProfile profile);
}
