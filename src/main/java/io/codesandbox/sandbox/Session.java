package io.codesandbox.sandbox;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.PreparedImage;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.SessionId;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.run.CellVariables;
import io.codesandbox.sandbox.run.EnvironmentLinks;
import io.codesandbox.sandbox.run.OutputBetweenCells;
import io.codesandbox.sandbox.run.SessionJobs;
import io.codesandbox.sandbox.sync.ProjectLink;
import io.codesandbox.sandbox.sync.ProjectLinks;
import io.codesandbox.sandbox.workspace.FileLimits;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.support.Threads;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sandbox that outlives a call. It serves one call at a time, and ends once. */
final class Session {
    private static final Logger log = LoggerFactory.getLogger(Session.class);

    /** A run stops by itself at the lifetime; this long is left for it to return its output. */
    private static final Duration OUTPUT_GRACE = Duration.ofSeconds(2);

    record FailedMove(SandboxProfile target, String reason, Instant at) {}

    /** What an image has put in the workspace. It goes with the workspace, to a fork and on a move. */
    record Products(PreparedImage image, List<EnvironmentLinks.Product> all) {}

    private final SessionId id = SessionId.random();
    private final Duration idleTimeout;
    private final Clock clock;

    // These change together, when the session moves to another image.
    private volatile Sandbox sandbox;
    private volatile Workspace workspace;
    private volatile ProjectLink project;
    private volatile SessionJobs jobs;
    private volatile OutputBetweenCells betweenCells;
    private volatile boolean attached;
    private volatile @Nullable FailedMove failedMove;

    private volatile @Nullable Products products;

    private Instant lastUsed;
    private boolean busy;
    private CellVariables variables = CellVariables.NONE;
    /** Whether a job may have run since {@code lastUsed}, which only the supervisor can tell. */
    private boolean jobsUnasked;

    private @Nullable SessionEnd ending;

    Session(Sandbox sandbox, FileLimits files, ProjectLinks links, int outputCap, Duration idleTimeout, Clock clock) {
        this.sandbox = sandbox;
        this.workspace = new Workspace(sandbox, files);
        this.project = links.forNew(workspace);
        this.jobs = new SessionJobs(sandbox, outputCap);
        this.betweenCells = new OutputBetweenCells(sandbox.output().shaped());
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

    ProjectLink project() {
        return project;
    }

    SessionJobs jobs() {
        return jobs;
    }

    OutputBetweenCells betweenCells() {
        return betweenCells;
    }

    /** Takes over the sandbox of a copy that no call knows of. Returns false if this session has ended meanwhile. */
    synchronized boolean moveTo(Session copy) {
        if (ending != null) {
            return false;
        }
        sandbox = copy.sandbox;
        workspace = copy.workspace;
        project = copy.project;
        jobs = copy.jobs;
        betweenCells = copy.betweenCells;
        variables = copy.variables();
        attached = false;
        failedMove = null;
        return true;
    }

    /** Whether its sandbox has the links to and from a prepared image. */
    boolean isAttached() {
        return attached;
    }

    void setAttached() {
        attached = true;
    }

    @Nullable
    Products products() {
        return products;
    }

    void setProducts(@Nullable Products products) {
        this.products = products;
    }

    @Nullable
    FailedMove failedMove() {
        return failedMove;
    }

    void setFailedMove(FailedMove failed) {
        failedMove = failed;
    }

    synchronized CellVariables variables() {
        return variables;
    }

    synchronized void setVariables(CellVariables variables) {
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
        jobsUnasked = jobs.anyOpen();
        notifyAll();
    }

    Duration remainingLifetime() {
        return Duration.between(clock.instant(), sandbox.expiresAt());
    }

    /** That long, or what is left of the lifetime if that is less. */
    Duration within(Duration wanted) {
        Duration remaining = remainingLifetime();
        return remaining.isNegative() ? Duration.ZERO : remaining.compareTo(wanted) < 0 ? remaining : wanted;
    }

    /** Ends the session if its time is up, and returns whether this call did. A call under way is not idleness. */
    synchronized boolean expireIfDue() {
        Instant now = clock.instant();
        if (!now.isBefore(busy ? sandbox.expiresAt().plus(OUTPUT_GRACE) : sandbox.expiresAt())) {
            return end(SessionEnd.LIFETIME);
        }
        return looksIdle() && !jobsUnasked && end(SessionEnd.IDLE);
    }

    private boolean looksIdle() {
        return !busy && !clock.instant().isBefore(lastUsed.plus(idleTimeout));
    }

    /** Whether only a job could keep it from being idle. */
    synchronized boolean mustAskAboutJobs() {
        return ending == null && jobsUnasked && looksIdle();
    }

    /** A running job is activity, so this moves the start of the idle time to when one last ran. */
    void askAboutJobsIfIdle() {
        synchronized (this) {
            if (!mustAskAboutJobs()) {
                return;
            }
            busy = true;
        }
        Supervisor.Jobs answer = new Supervisor.Jobs(Set.of(), idleTimeout);
        try {
            answer = sandbox.supervisor().jobs();
        } catch (SupervisorException e) {
            log.debug("A session that looked idle could not be asked about its jobs: {}", e.getMessage());
        } finally {
            note(answer);
        }
    }

    private synchronized void note(Supervisor.Jobs answer) {
        busy = false;
        jobsUnasked = !answer.runningSlots().isEmpty();
        lastUsed = clock.instant().minus(answer.quietFor());
        notifyAll();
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
