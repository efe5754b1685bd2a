package io.codesandbox.sandbox.container;

import io.codesandbox.model.CallContext;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A sandbox on a shelf of the pool, from before its container exists. The pool's lock guards its state. */
final class Spare {
    /** From the least ready to the most. */
    enum State {
        STARTING,
        WARMING,
        /** Its container runs, and its interpreters wait for a quiet moment to go on loading. */
        PAUSED,
        READY
    }

    private State state = State.STARTING;
    private CallContext warming = new CallContext();
    private volatile CompletableFuture<Optional<Sandbox>> atRest = new CompletableFuture<>();
    private volatile Instant staleAt = Instant.MAX;

    State state() {
        return state;
    }

    boolean isAtRest() {
        return state == State.PAUSED || state == State.READY;
    }

    /** Returns the context whose cancel pauses the warming. */
    CallContext beginWarming() {
        if (isAtRest()) {
            atRest = new CompletableFuture<>();
        }
        state = State.WARMING;
        warming = new CallContext();
        return warming;
    }

    void pause() {
        warming.cancel();
    }

    /** {@code sandbox}: empty if it could not be started. */
    void rest(Optional<Sandbox> sandbox, boolean ready) {
        state = ready ? State.READY : State.PAUSED;
        atRest.complete(sandbox);
    }

    /** Waits until the pool's worker has let go, which the deadlines of the engine and the supervisor bound. */
    Optional<Sandbox> await() {
        return atRest.join();
    }

    void goStaleAt(Instant time) {
        staleAt = time;
    }

    boolean isStale(Instant now) {
        return !now.isBefore(staleAt);
    }
}
