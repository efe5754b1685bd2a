package io.codesandbox.sandbox.container;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.support.FailureText;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spare sandboxes, started ahead of their use with interpreters waiting. Each is handed out once, and none ever comes
 * back. A shelf fills after its first use, and empties when it has not been used for the idle timeout. Filling pauses
 * while a call is under way, so that the call has the cores.
 */
public class SparePool {
    private static final Logger log = LoggerFactory.getLogger(SparePool.class);

    /** For a spare to start, and then to be used or dropped, beyond its wait. */
    private static final Duration MARGIN = Duration.ofSeconds(60);
    /** Many conversations never run code, and should not hold a container for the whole idle timeout. */
    private static final Duration FIRST_SPARE_WAIT = Duration.ofMinutes(10);

    private static final int MAX_STARTING_AT_ONCE = 2;

    /** What a sandbox is for. {@code oneShotLanguage}: null for a session, a command, or any use at all. */
    public record Use(
            boolean session, boolean oneShot, @Nullable Language oneShotLanguage) {
        public static final Use SESSION = new Use(true, false, null);
        public static final Use COMMAND = new Use(false, true, null);
        public static final Use ANY = new Use(true, true, null);

        public static Use snippet(Language language) {
            return new Use(false, true, language);
        }
    }

    /** Gets a spare ready while it waits. */
    public interface Warmer {
        /** Returns false if the call's cancel has paused it. Called again, it goes on from there. */
        boolean warm(Sandbox sandbox, Use use, CallContext call);

        /** About how much memory such a spare holds. */
        long bytes(SandboxProfile profile);
    }

    private record Kind(SandboxProfile profile, Use use) {
        /** For the log. */
        @Override
        public String toString() {
            return profile.name() + (!use.oneShot() ? " sessions" : use.session() ? " sandboxes" : " one-shot runs");
        }
    }

    private static final class Shelf {
        private final Kind kind;
        private final Demand demand = new Demand();
        private final List<Spare> spares = new ArrayList<>();
        private int workers;

        Shelf(Kind kind) {
            this.kind = kind;
        }

        Optional<Spare> first(Spare.State state) {
            return spares.stream().filter(spare -> spare.state() == state).findFirst();
        }
    }

    private final OwnedContainers containers;
    private final PoolSettings settings;
    private final Warmer warmer;
    private final Clock clock;
    private final Executor background;
    private final Map<Kind, Shelf> shelves = new LinkedHashMap<>();
    private int callsUnderWay;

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
        if (settings.followsDemand()) {
            Duration wait = Collections.min(List.of(FIRST_SPARE_WAIT, settings.idleTimeout()));
            shelf(profiles.named(null), Use.SESSION)
                    .demand
                    .wantUntil(clock.instant().plus(wait));
        }
        for (String name : settings.atStart()) {
            SandboxProfile profile = profiles.named(name);
            want(shelf(profile, Use.SESSION));
            if (profile.image() instanceof BuiltInImage image && name.equals(image.profileName())) {
                image.languages()
                        .forEach(language -> want(shelf(profiles.forOneShot(language), Use.snippet(language))));
            }
        }
    }

    /** Does a call's work, with the filling of the shelves paused. */
    public <T> T whilePaused(Supplier<T> work) {
        synchronized (this) {
            callsUnderWay++;
            shelves.values().forEach(shelf -> shelf.spares.forEach(Spare::pause));
        }
        try {
            return work.get();
        } finally {
            synchronized (this) {
                callsUnderWay--;
                shelves.values().forEach(this::refill);
            }
        }
    }

    /** A sandbox that no code has run in, with its whole lifetime ahead: a spare if there is one, else a new one. */
    public Sandbox take(SandboxProfile profile, Use use, Duration lifetime) {
        return whilePaused(() -> {
            Shelf shelf = shelf(profile, use);
            synchronized (this) {
                shelf.demand.noteUse(clock.instant());
            }
            Optional<Sandbox> spare = takeSpare(shelf, lifetime);
            log.debug("Pool: {} for {}", spare.isPresent() ? "took a spare" : "no spare is ready", shelf.kind);
            Sandbox sandbox = spare.orElseGet(() -> containers.start(profile, lifetime));
            want(shelf);
            return sandbox;
        });
    }

    /** Drops the spares that have waited too long or are no longer wanted, and replaces those that still are. */
    public void tend() {
        List<Spare> dropped = new ArrayList<>();
        synchronized (this) {
            for (Shelf shelf : shelves.values()) {
                for (Spare spare : List.copyOf(shelf.spares)) {
                    boolean stale = spare.isStale(clock.instant());
                    if (spare.isAtRest() && (stale || shelf.spares.size() > size(shelf))) {
                        log.debug("Pool: dropping {} spare for {}", stale ? "a stale" : "an unwanted", shelf.kind);
                        shelf.spares.remove(spare);
                        dropped.add(spare);
                    }
                }
                refill(shelf);
            }
        }
        dropped.forEach(spare -> spare.await().ifPresent(sandbox -> containers.remove(sandbox.name())));
    }

    public synchronized int spares() {
        return (int) shelves.values().stream()
                .flatMap(shelf -> shelf.spares.stream())
                .filter(Spare::isAtRest)
                .count();
    }

    private Optional<Sandbox> takeSpare(Shelf shelf, Duration lifetime) {
        for (Spare spare = next(shelf); spare != null; spare = next(shelf)) {
            Sandbox sandbox = spare.await().orElse(null);
            if (sandbox == null) {
                break; // the caller's own start will say what is wrong
            }
            boolean silent = false;
            try {
                if (!spare.isStale(clock.instant())) {
                    Instant expiresAt = clock.instant().plus(lifetime);
                    // The answer also shows that it is alive. The extra second lets a last run return its output.
                    sandbox.supervisor().shortenLifetime(lifetime.plusSeconds(1));
                    return Optional.of(sandbox.endingAt(expiresAt));
                }
            } catch (SupervisorException e) {
                // It died while it waited, which the caller need not know.
                silent = e.fault() == SupervisorException.Fault.SILENT;
            }
            log.debug("Pool: dropping a stale or dead spare for {}", shelf.kind);
            background.execute(() -> containers.remove(sandbox.name()));
            if (silent) {
                break; // if the engine hangs, each of the others would take as long
            }
        }
        return Optional.empty();
    }

    /** Even a spare that is still starting will be ready before a new container. */
    private synchronized @Nullable Spare next(Shelf shelf) {
        Spare best =
                shelf.spares.stream().max(Comparator.comparing(Spare::state)).orElse(null);
        shelf.spares.remove(best);
        return best;
    }

    private synchronized Shelf shelf(SandboxProfile profile, Use use) {
        return shelves.computeIfAbsent(new Kind(profile, settings.shared() ? Use.ANY : use), Shelf::new);
    }

    private synchronized void want(Shelf shelf) {
        shelf.demand.wantUntil(clock.instant().plus(settings.idleTimeout()));
    }

    /** Each wanted shelf gets one spare. Bursts get the memory that is left, in the order of the shelves' first use. */
    private int size(Shelf shelf) {
        Instant now = clock.instant();
        if (!shelf.demand.isWanted(now) || !settings.followsDemand()) {
            return shelf.demand.isWanted(now) ? settings.size() : 0;
        }
        List<Shelf> wanted = shelves.values().stream()
                .filter(one -> one.demand.isWanted(now))
                .toList();
        long room = settings.growthBytes()
                - wanted.stream()
                        .mapToLong(one -> warmer.bytes(one.kind.profile()))
                        .sum();
        long more = 0;
        for (Shelf one : wanted.subList(0, wanted.indexOf(shelf) + 1)) {
            long each = warmer.bytes(one.kind.profile());
            more = Math.min(one.demand.burst(now) - 1, Math.max(0, room) / each);
            room -= more * each;
        }
        return 1 + (int) more;
    }

    private boolean hasWork(Shelf shelf) {
        int size = size(shelf);
        return callsUnderWay == 0
                && size > 0
                && (shelf.spares.size() < size
                        || shelf.first(Spare.State.PAUSED).isPresent());
    }

    private synchronized void refill(Shelf shelf) {
        if (shelf.workers < (settings.followsDemand() ? MAX_STARTING_AT_ONCE : 1) && hasWork(shelf)) {
            shelf.workers++;
            background.execute(() -> fill(shelf));
        }
    }

    /** Takes up a paused spare, or makes a new one. */
    private void fill(Shelf shelf) {
        Spare spare;
        Optional<Sandbox> sandbox;
        CallContext resumed = null;
        synchronized (this) {
            if (!hasWork(shelf)) {
                shelf.workers--;
                return;
            }
            spare = shelf.first(Spare.State.PAUSED).orElseGet(Spare::new);
            sandbox = spare.isAtRest() ? spare.await() : Optional.empty();
            if (sandbox.isPresent()) {
                resumed = spare.beginWarming();
            } else {
                shelf.spares.add(spare);
            }
            refill(shelf);
        }
        boolean sound = false;
        boolean ready = false;
        try {
            sandbox = Optional.of(sandbox.orElseGet(() -> start(shelf.kind, spare)));
            CallContext warming = resumed != null ? resumed : beginWarming(shelf, spare);
            ready = !warming.isCancelled() && warmer.warm(sandbox.get(), shelf.kind.use(), warming);
            sound = true;
            log.debug("Pool: a spare is {} for {}", ready ? "ready" : "paused", shelf.kind);
        } catch (SandboxException | SupervisorException e) {
            if (!containers.isClosed()) {
                log.warn("A spare sandbox could not be started: {}", FailureText.describe(e));
            }
        } finally {
            shelve(shelf, spare, sound ? sandbox : Optional.empty(), ready);
            if (!sound) {
                sandbox.ifPresent(broken -> containers.remove(broken.name()));
            }
        }
    }

    /** A call may have come, or taken this spare, while its container started. */
    private synchronized CallContext beginWarming(Shelf shelf, Spare spare) {
        CallContext warming = spare.beginWarming();
        if (callsUnderWay > 0 || !shelf.spares.contains(spare)) {
            spare.pause();
        }
        return warming;
    }

    /** After a failure nothing is tried again until the next use, whose caller is told what is wrong. */
    private synchronized void shelve(Shelf shelf, Spare spare, Optional<Sandbox> sandbox, boolean ready) {
        shelf.workers--;
        spare.rest(sandbox, ready);
        if (sandbox.isEmpty()) {
            shelf.spares.remove(spare);
            shelf.demand.wantUntil(Instant.MIN);
        }
        refill(shelf);
    }

    /**
     * A label cannot be changed, so a spare's covers the longest wait and the longest use. Its watchdog starts with the
     * same time, and is brought forward when the spare is taken.
     */
    private Sandbox start(Kind kind, Spare spare) {
        log.debug("Pool: starting a spare for {}", kind);
        Duration longestUse = Collections.max(List.of(
                kind.use().session() ? settings.longestSession() : Duration.ZERO,
                kind.use().oneShot() ? settings.longestOneShot() : Duration.ZERO));
        Sandbox sandbox = containers.start(
                kind.profile(), settings.idleTimeout().plus(MARGIN).plus(longestUse));
        spare.goStaleAt(sandbox.expiresAt().minus(longestUse).minusSeconds(5));
        return sandbox;
    }
}
