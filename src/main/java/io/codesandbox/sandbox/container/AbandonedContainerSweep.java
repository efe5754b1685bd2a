package io.codesandbox.sandbox.container;

import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.FailureText;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes what servers have left behind, and leaves alone what a running one may be using. */
public class AbandonedContainerSweep {
    private static final Logger log = LoggerFactory.getLogger(AbandonedContainerSweep.class);
    /** A peer starts a container well within this long of creating it. */
    private static final Duration STARTING = Duration.ofSeconds(60);

    private final ContainerEngine engine;
    private final Duration maxLifetime;
    private final Clock clock;
    private @Nullable Set<String> lastListed;
    private Set<String> stuck = Set.of();

    public AbandonedContainerSweep(ContainerEngine engine, Duration maxLifetime, Clock clock) {
        this.engine = engine;
        this.maxLifetime = maxLifetime;
        this.clock = clock;
    }

    /** Throws if the engine cannot be asked. If one removal fails, the others are still tried. */
    public void run() {
        List<ContainerEngine.Managed> listed = engine.list();
        log.debug("Sweep: the engine lists {} sandbox containers", listed.size());
        Set<String> failed = new HashSet<>();
        for (ContainerEngine.Managed container : listed) {
            if (isAbandoned(container, clock.instant())) {
                log.debug("Sweep: removing an abandoned container in state {}", container.state());
                try {
                    engine.remove(container.id());
                } catch (SandboxException e) {
                    failed.add(container.id());
                    if (!stuck.contains(container.id())) {
                        log.warn("An abandoned container could not be removed: {}", FailureText.describe(e));
                    }
                }
            }
        }
        stuck = failed;
        lastListed = listed.stream().map(ContainerEngine.Managed::id).collect(Collectors.toSet());
    }

    private boolean isAbandoned(ContainerEngine.Managed container, Instant now) {
        Instant created = container.createdAt();
        Instant expires = container.expiresAt();
        if (container.state() == ContainerEngine.State.STOPPED) {
            return true;
        }
        if (expires == null) {
            return created != null && now.isAfter(created.plus(maxLifetime));
        }
        // The creation time is by the engine's clock, which in a virtual machine can be far behind.
        boolean isNew = lastListed != null && !lastListed.contains(container.id());
        // The label is rounded down to a second, and the owner gets a moment to return a run's last output.
        return now.isAfter(expires.plusSeconds(1))
                || (container.state() == ContainerEngine.State.CREATED
                        && !isNew
                        && created != null
                        && now.isAfter(created.plus(STARTING)));
    }
}
