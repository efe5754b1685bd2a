package io.codesandbox.engine;

import io.codesandbox.model.Resources;
import io.codesandbox.model.SandboxException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What {@code doctor} and {@code status} ask of an engine, beyond starting containers. Failures are {@link SandboxException}s. */
public interface Inspector {
    /** Somewhere an engine was looked for, and what was found. These may hold host paths, so no model sees them. */
    record Place(String name, String address, String outcome) {}

    /** The places of the latest search, in order. */
    List<Place> places();

    /** The rights that the server needs, where the engine grants them one by one. */
    List<Requirement> permissions();

    /** The hardening of a container, as the engine itself reports it. */
    List<Requirement> inspect(String name, Resources resources);

    /** The profile of each running sandbox, whichever server started it. */
    List<String> runningProfiles();

    /** Empty once the container is absent. */
    Optional<ContainerEngine.State> state(String name);

    /** Where this engine's sandboxes are known to differ from the others'. */
    Set<PodDifference> differences();
}
