package io.codesandbox.sandbox;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.model.result.TerminationReason;
import io.codesandbox.sandbox.container.SupervisorFailures;
import io.codesandbox.sandbox.kept.KeptSession;
import io.codesandbox.sandbox.run.Invocation;
import io.codesandbox.sandbox.run.Run;
import io.codesandbox.sandbox.run.RunOptions;
import io.codesandbox.sandbox.run.hints.SurvivalHints;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gives a call its turn on a session, and decides when the session must go: docs/tools.md has the table. */
@Component
class SessionRunner {
    private final Sessions sessions;
    private final ProjectSession project;
    private final SessionImages images;
    private final SessionKeeper keeper;
    private final SessionResumer resumer;
    private final SessionSettings settings;

    SessionRunner(
            Sessions sessions,
            ProjectSession project,
            SessionImages images,
            SessionKeeper keeper,
            SessionResumer resumer,
            SessionSettings settings) {
        this.keeper = keeper;
        this.resumer = resumer;
        this.images = images;
        this.sessions = sessions;
        this.project = project;
        this.settings = settings;
    }

    <T> T use(SessionId id, CallContext call, Function<Session, T> work) {
        Session session = project.isNamedBy(id)
                ? project.get(call)
                : resumer.openOrResume(id, call).orElseGet(() -> sessions.find(id));
        sessions.expireIfDue(session, call);
        session.enter();
        try {
            call.throwIfCancelled();
            keeper.beforeCall(session, call);
            images.moveIfOutdated(session, call);
            return session.project()
                    .around(call, () -> session.ending() == null, () -> images.withEnvironment(session, call, work));
        } catch (SupervisorException e) {
            throw lost(session, e, null, call);
        } catch (SandboxException e) {
            throw e;
        } catch (RuntimeException | OutOfMemoryError e) {
            sessions.end(session, SessionEnd.BROKEN, call); // the stream may have been left in mid-request
            throw e;
        } finally {
            keeper.afterCall(session, call);
            session.leave();
        }
    }

    /** The session, even if it has ended and only its removal is outstanding. */
    Optional<Session> lookUp(SessionId id) {
        return behindAlias(id).flatMap(resumer::lookUp);
    }

    /** Deletes the saves of a session that is not open, and returns whether there were any. */
    boolean destroyKept(SessionId id) {
        return behindAlias(id).filter(resumer::destroy).isPresent();
    }

    private Optional<SessionId> behindAlias(SessionId id) {
        return project.isNamedBy(id) ? project.id() : Optional.of(id);
    }

    boolean awaitsResuming(SessionId id) {
        return sessions.lookUp(id).isEmpty() && resumer.find(id).isPresent();
    }

    boolean hasProject() {
        return project.isOffered();
    }

    int projectSpares() {
        return project.hasSpare() ? 1 : 0;
    }

    RunResult run(Session session, Invocation command, RunOptions options, CallContext call) {
        call.reserveMemory(Run.heapBytes(command.code(), options));
        Duration allowed = session.within(options.timeout());
        boolean cutShort = allowed.compareTo(options.timeout()) < 0;
        Run run = new Run(session.sandbox(), command, options, settings.outputCap(), session.betweenCells(), call);
        try {
            session.workspace().watchForChanges();
            Supervisor.Exit exit = execute(session, run, command, allowed, call);
            boolean told = call.commitToReply();
            session.kept().ifPresent(kept -> kept.noteRun(session.variables(), command, exit));
            session.setVariables(session.variables().after(command, exit, told));
            if (told) {
                session.betweenCells().reportedBy(command);
            }
            return conclude(session, run.result(cutShort && exit.ending() == Supervisor.Ending.TIMEOUT), call);
        } catch (SupervisorException e) {
            SandboxException failure = lost(session, e, run, call);
            if (failure.code() == ErrorCode.SESSION_EXPIRED) {
                return run.result(true);
            }
            throw failure;
        }
    }

    /** A cell whose interpreter has died waits for the saved variables. Asking first would cost each cell a round trip. */
    private static Supervisor.Exit execute(
            Session session, Run run, Invocation command, Duration allowed, CallContext call) {
        Optional<KeptSession> kept = session.kept().filter(one -> one.hasVariablesFor(command));
        if (kept.isPresent()) {
            Optional<Supervisor.Exit> exit = run.executeIfAlive(allowed, session.variables());
            if (exit.isPresent()) {
                return exit.get();
            }
            kept.get().reviveInterpreter(session, call);
        }
        return run.execute(allowed, session.variables());
    }

    private RunResult conclude(Session session, RunResult result, CallContext call) {
        boolean cancelled = !call.commitToReply();
        if (result.terminationReason() == TerminationReason.SESSION_EXPIRED) {
            remove(session, SessionEnd.LIFETIME, result, call);
        } else if (settings.failClosed() && (cancelled || result.timedOut())) {
            remove(session, cancelled ? SessionEnd.CANCELLED : SessionEnd.TIMED_OUT, result, call);
        } else if (settings.failClosed() && session.workspace().rescanFindsUnsafeFiles()) {
            remove(session, SessionEnd.UNSAFE_FILE, result, call);
            throw new SandboxException(
                            ErrorCode.UNSAFE_FILE_TYPE,
                            "The program left a symlink, hard link or special file in the workspace, so the session was removed. Make such files in /tmp.")
                    .beside(result);
        }
        if (cancelled) {
            throw CallContext.cancellation().beside(result);
        }
        RunResult told = result.timedOut() ? withTimeoutHint(result) : result;
        if (session.ending() != null) {
            return told;
        }
        RunResult whole = told.withFilesChanged(session.workspace().changedFiles());
        return session.kept().map(kept -> kept.afterRun(session, whole, call)).orElse(whole);
    }

    private RunResult withTimeoutHint(RunResult result) {
        if (settings.failClosed()) {
            return result.withHint(SurvivalHints.SESSION_REMOVED);
        }
        return settings.commands() ? result.withHint(SurvivalHints.COULD_BE_A_JOB) : result;
    }

    /** The stream broke: because the session was ended or ran out meanwhile, or because something is wrong. */
    private SandboxException lost(Session session, SupervisorException cause, @Nullable Run run, CallContext call) {
        RunResult output = run == null ? null : run.result(false);
        SessionEnd earlier = session.ending();
        if (earlier != null) {
            return earlier.refusal().beside(output);
        }
        boolean expired = session.remainingLifetime().toMillis() <= 0;
        remove(session, expired ? SessionEnd.LIFETIME : SessionEnd.BROKEN, output, call);
        return (expired
                        ? SessionEnd.LIFETIME.refusal()
                        : SupervisorFailures.explain(cause, run != null && !run.endedCleanly()))
                .beside(output);
    }

    void remove(Session session, SessionEnd reason, @Nullable RunResult output, CallContext call) {
        if (!sessions.end(session, reason, call)) {
            throw SupervisorFailures.removalFailed().beside(output);
        }
    }
}
