package io.codesandbox.sandbox.container;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.support.FailureText;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spare sandboxes, started ahead of their use with an interpreter waiting. Each is handed out once, and none ever comes
 * back. A shelf fills after its first use, and empties when it has not been used for the idle timeout.
 */
public class SparePool {
    private static final Logger log = LoggerFactory.getLogger(SparePool.class);
    /** For a spare to start, and then to be used or dropped, beyond its wait. */
    private static final Duration MARGIN = Duration.ofSeconds(60);

    /** What a sandbox is for. Sessions and one-shot runs share no spares, since only the latter may see the passed variables. */
    public record Use(boolean oneShot, @Nullable Language oneShotLanguage) {
        public static final Use SESSION = new Use(false, null);
        public static final Use COMMAND = new Use(true, null);

        public static Use snippet(Language language) {
            return new Use(true, language);
        }
    }

    /** Gets a spare ready while it waits. */
    public interface Warmer {
        void warm(Sandbox sandbox, Use use);
    }

    private record Kind(SandboxProfile profile, Use use) {
        /** For the log. */
        @Override
        public String toString() {
            return profile.name() + (use.equals(Use.SESSION) ? " sessions" : " one-shot runs");
        }
    }

    private record Spare(Sandbox sandbox, Instant staleAt) {}

    private static final class Shelf {
        private final Deque<Spare> spares = new ArrayDeque<>();
        private Instant wantedUntil = Instant.MIN;
        private boolean filling;
    }

    private final OwnedContainers containers;
    private final PoolSettings settings;
    private final Warmer warmer;
    private final Clock clock;
    private final Executor background;
    private final Map<Kind, Shelf> shelves = new HashMap<>();

    public SparePool(
            OwnedContainers containers,
            PoolSettings settings,
            SandboxProfiles profiles,
            Warmer warmer,
            Clock clock,
            Executor background) {
        this.containers = containers;
        this.settings = settings;
        this.warmer = warmer;
        this.clock = clock;
        this.background = background;
        for (String name : settings.atStart()) {
            SandboxProfile profile = profiles.named(name);
            want(new Kind(profile, Use.SESSION));
            if (profile.image() instanceof BuiltInImage image && name.equals(image.profileName())) {
                image.languages()
                        .forEach(language -> want(new Kind(profiles.forOneShot(language), Use.snippet(language))));
            }
        }
    }

    /** A sandbox that no code has run in, with its whole lifetime ahead: a spare if one is ready, else a new one. */
    public Sandbox take(SandboxProfile profile, Use use, Duration lifetime) {
        Kind kind = new Kind(profile, use);
        Optional<Sandbox> spare = takeSpare(kind, lifetime);
        log.debug("Pool: {} for {}", spare.isPresent() ? "took a spare" : "no spare is ready", kind);
        Sandbox sandbox = spare.orElseGet(() -> containers.start(profile, lifetime));
        refill(kind, want(kind));
        return sandbox;
    }

    /** Drops the spares that have waited too long or are no longer wanted, and replaces those that still are. */
    public void tend() {
        List<Spare> dropped = new ArrayList<>();
        synchronized (this) {
            shelves.forEach((kind, shelf) -> {
                while (!shelf.spares.isEmpty() && (!isWanted(shelf) || isStale(shelf.spares.getFirst()))) {
                    log.debug("Pool: dropping {} spare for {}", isWanted(shelf) ? "a stale" : "an unwanted", kind);
                    dropped.add(shelf.spares.removeFirst());
                }
                refill(kind, shelf);
            });
        }
        dropped.forEach(spare -> containers.remove(spare.sandbox().name()));
    }

    public synchronized int spares() {
        return shelves.values().stream().mapToInt(shelf -> shelf.spares.size()).sum();
    }

    private Optional<Sandbox> takeSpare(Kind kind, Duration lifetime) {
        for (Spare spare = next(kind); spare != null; spare = next(kind)) {
            Sandbox sandbox = spare.sandbox();
            boolean silent = false;
            try {
                if (!isStale(spare)) {
                    Instant expiresAt = clock.instant().plus(lifetime);
                    // The answer also shows that it is alive. The extra second lets a last run return its output.
                    sandbox.supervisor().shortenLifetime(lifetime.plusSeconds(1));
                    return Optional.of(sandbox.endingAt(expiresAt));
                }
            } catch (SupervisorException e) {
                // It died while it waited, which the caller need not know.
                silent = e.fault() == SupervisorException.Fault.SILENT;
            }
            log.debug("Pool: dropping a stale or dead spare for {}", kind);
            background.execute(() -> containers.remove(sandbox.name()));
            if (silent) {
                break; // if the engine hangs, each of the others would take as long
            }
        }
        return Optional.empty();
    }

    private synchronized @Nullable Spare next(Kind kind) {
        Shelf shelf = shelves.get(kind);
        return shelf == null ? null : shelf.spares.poll();
    }

    private synchronized Shelf want(Kind kind) {
        Shelf shelf = shelves.computeIfAbsent(kind, unused -> new Shelf());
        shelf.wantedUntil = clock.instant().plus(settings.idleTimeout());
        return shelf;
    }

    /** One spare of a kind is started at a time, which leaves the cores to the calls. */
    private synchronized void refill(Kind kind, Shelf shelf) {
        if (!shelf.filling && isWanted(shelf) && shelf.spares.size() < settings.size()) {
            shelf.filling = true;
            background.execute(() -> fill(kind, shelf));
        }
    }

    private void fill(Kind kind, Shelf shelf) {
        Spare spare = null;
        try {
            log.debug("Pool: starting a spare for {}", kind);
            spare = prepare(kind);
            log.debug("Pool: a spare is ready for {}", kind);
        } catch (SandboxException | SupervisorException e) {
            if (!containers.isClosed()) {
                log.warn("A spare sandbox could not be started: {}", FailureText.describe(e));
            }
        } finally {
            shelve(kind, shelf, spare);
        }
    }

    /** After a failure nothing is tried again until the next use, whose caller is told what is wrong. */
    private synchronized void shelve(Kind kind, Shelf shelf, @Nullable Spare spare) {
        shelf.filling = false;
        if (spare == null) {
            shelf.wantedUntil = Instant.MIN;
        } else {
            shelf.spares.add(spare);
            refill(kind, shelf);
        }
    }

    /**
     * A label cannot be changed, so a spare's covers the longest wait and the longest use. Its watchdog starts with the
     * same time, and is brought forward when the spare is taken.
     */
    private Spare prepare(Kind kind) {
        Duration longestUse = kind.use().oneShot() ? settings.longestOneShot() : settings.longestSession();
        Sandbox sandbox = containers.start(
                kind.profile(), settings.idleTimeout().plus(MARGIN).plus(longestUse));
        try {
            warmer.warm(sandbox, kind.use());
            return new Spare(sandbox, sandbox.expiresAt().minus(longestUse).minusSeconds(5));
        } catch (RuntimeException e) {
            containers.remove(sandbox.name());
            throw e;
        }
    }

    private boolean isWanted(Shelf shelf) {
        return clock.instant().isBefore(shelf.wantedUntil);
    }

    private boolean isStale(Spare spare) {
        return !clock.instant().isBefore(spare.staleAt());
    }
}
