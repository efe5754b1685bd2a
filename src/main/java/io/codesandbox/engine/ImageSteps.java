package io.codesandbox.engine;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes a project's image one container at a time. A Dockerfile would not do: its steps all have the same network, and a
 * credential that one of them is given stays in the engine's cache. Failures are {@link SandboxException}s.
 */
public interface ImageSteps {
    /** What a step may do. */
    enum Access {
        ONLINE_AS_ROOT,
        ONLINE,
        OFFLINE
    }

    /** What becomes of a step's container, after a line that it has printed. */
    enum Verdict {
        GO_ON,
        SAVE,
        DISCARD
    }

    /** All that a step is told. It goes to the container's stdin, so the engine keeps none of it. */
    interface Input {
        void writeTo(OutputStream stdin) throws IOException;
    }

    /**
     * One container. Its /build, /tmp and /workspace are in memory, and it must end when its stdin does.
     *
     * @param cache the name of the downloads that it has in /cache; null for none
     */
    record Step(
            String image,
            Access access,
            @Nullable String cache,
            List<String> command,
            Input input,
            Map<String, String> labels) {}

    /** {@code current}: whether it was made from this server's own toolbox. */
    record Image(String id, boolean named, boolean current, Map<String, String> labels) {}

    Optional<Image> find(String reference);

    /** The name of the image that all steps start from, which is built if need be, as is the toolbox below it. */
    String base(ImageBuilder.Listener listener);

    /** Returns the ID of the image that was saved, if one was. */
    Optional<String> run(Step step, Function<String, Verdict> output);

    /** Ends the step that is running, and starts no more. It is for another thread, at shutdown. */
    void stop();

    void tag(String id, String name);

    /** Returns false if the engine keeps it, as it does while a container uses it. */
    boolean remove(String id);

    /** Takes a name away. The image goes too, unless it has another or a container uses it. */
    void untag(String name);

    /** Removes the download caches whose names fit, apart from those in use, and returns how many went. */
    int removeCaches(Predicate<String> names);
}
