package io.codesandbox.sandbox;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.SessionId;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.run.Run;
import io.codesandbox.sandbox.workspace.FileLimits;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.support.Threads;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sandbox that outlives a call. It serves one call at a time, and ends once. */
final class Session {
    private static final Logger log = LoggerFactory.getLogger(Session.class);

    /** A run stops by itself at the lifetime; this long is left for it to return its output. */
    private static final Duration OUTPUT_GRACE = Duration.ofSeconds(2);

    private final SessionId id = SessionId.random();
    private final Sandbox sandbox;
    private final Workspace workspace;
    private final Duration idleTimeout;
    private final Clock clock;

    private Instant lastUsed;
    private boolean busy;
    private Run.Variables variables = Run.Variables.NONE;
    private @Nullable SessionEnd ending;

    Session(Sandbox sandbox, FileLimits files, Duration idleTimeout, Clock clock) {
        this.sandbox = sandbox;
        this.workspace = new Workspace(sandbox, files);
        this.idleTimeout = idleTimeout;
        this.clock = clock;
        this.lastUsed = clock.instant();
    }

    SessionId id() {
        return id;
    }

    Sandbox sandbox() {
        return sandbox;
    }

    Workspace workspace() {
        return workspace;
    }

    synchronized Run.Variables variables() {
        return variables;
    }

    synchronized void setVariables(Run.Variables variables) {
        this.variables = variables;
    }

    /** Waits for this call's turn, which comes within the lifetime or not at all. */
    synchronized void enter() {
        boolean free = Threads.await(
                this, () -> !busy || ending != null, remainingLifetime().plus(OUTPUT_GRACE));
        if (ending != null || !free) {
            throw requireNonNullElse(ending, SessionEnd.LIFETIME).refusal();
        }
        busy = true;
    }

    synchronized void leave() {
        busy = false;
        lastUsed = clock.instant();
        notifyAll();
    }

    Duration remainingLifetime() {
        return Duration.between(clock.instant(), sandbox.expiresAt());
    }

    /** Ends the session if its time is up, and returns whether this call did. A call under way is not idleness. */
    synchronized boolean expireIfDue() {
        Instant now = clock.instant();
        if (!now.isBefore(busy ? sandbox.expiresAt().plus(OUTPUT_GRACE) : sandbox.expiresAt())) {
            return end(SessionEnd.LIFETIME);
        }
        return !busy && !now.isBefore(lastUsed.plus(idleTimeout)) && end(SessionEnd.IDLE);
    }

    /** Returns whether this call ended it. The first reason stands. */
    synchronized boolean end(SessionEnd reason) {
        if (ending != null) {
            return false;
        }
        ending = reason;
        sandbox.supervisor().close();
        log.debug("A session ended: {}", reason);
        notifyAll();
        return true;
    }

    synchronized @Nullable SessionEnd ending() {
        return ending;
    }
}
