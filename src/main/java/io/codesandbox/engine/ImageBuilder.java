package io.codesandbox.engine;

import io.codesandbox.model.Additions;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import java.util.function.Consumer;

/** Builds images, for {@code setup} and {@code packages}. Failures are {@link SandboxException}s. */
public interface ImageBuilder {
    /** Follows a build. */
    interface Listener {
        /** Something that the user should know. */
        void notice(String text);

        /** A line that the engine or a step has printed. */
        default void output(String line, boolean beginsAStep) {}
    }

    /** Builds a built-in image unless it is current, and returns whether it did. */
    boolean build(BuiltInImage image, boolean evenIfCurrent, Listener listener);

    /** Removes what those builds have left without a name: their stages, and the images that they replaced. */
    void clearLeftovers();

    /**
     * Builds the toolbox with these packages unless that is current, and returns the image's name. The toolbox itself
     * must be current, and stays as it is.
     */
    String addToToolbox(Additions additions, boolean evenIfCurrent, Consumer<String> progress);

    /** Removes the images of what that list held before. One that a sandbox still uses stays until the next time. */
    void removeEarlierAdditions(Additions current);

    /** Adds the supervisor to a profile's custom image now, so that its first call need not wait. */
    void derive(SandboxProfile profile);
}
