package io.codesandbox.sandbox;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Language;
import io.codesandbox.model.RunResult;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.TerminationReason;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.container.OwnedContainers;
import io.codesandbox.sandbox.container.SparePool;
import io.codesandbox.sandbox.container.SupervisorFailures;
import io.codesandbox.sandbox.run.Invocation;
import io.codesandbox.sandbox.run.Run;
import io.codesandbox.sandbox.run.RunLimits;
import io.codesandbox.sandbox.run.RunOptions;
import io.codesandbox.sandbox.workspace.FileLimits;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.stereotype.Service;

/** What the tools call. It decides when a session must go: docs/tools.md has the table. */
@Service
public class SandboxService implements DisposableBean {
    public record Created(String sessionId, String expiresAt, String profile, long idleTimeoutSeconds) {}

    public record Status(int sessions, int spares, int pendingRemovals) {}

    private final Sessions sessions;
    private final OneShotRunner oneShots;
    private final SparePool pool;
    private final OwnedContainers containers;
    private final SandboxProfiles profiles;
    private final SessionSettings settings;
    private final RunLimits limits;
    private final FileLimits files;

    SandboxService(
            Sessions sessions,
            OneShotRunner oneShots,
            SparePool pool,
            OwnedContainers containers,
            SandboxProfiles profiles,
            SessionSettings settings,
            RunLimits limits,
            FileLimits files) {
        this.sessions = sessions;
        this.oneShots = oneShots;
        this.pool = pool;
        this.containers = containers;
        this.profiles = profiles;
        this.settings = settings;
        this.limits = limits;
        this.files = files;
    }

    public Created create(@Nullable String profileName, CallContext call) {
        SandboxProfile profile = profiles.named(profileName);
        Session session = sessions.open(profile);
        if (!call.settle()) {
            sessions.end(session, SessionEnd.CANCELLED, call); // nobody will learn its ID
            throw CallContext.cancellation();
        }
        String expiresAt =
                session.sandbox().expiresAt().truncatedTo(ChronoUnit.SECONDS).toString();
        return new Created(
                session.id().value(),
                expiresAt,
                profile.name(),
                settings.idleTimeout().toSeconds());
    }

    /** Does not wait for a call under way. Returns false for a session that is gone already. */
    public boolean destroy(SessionId id, CallContext call) {
        Optional<Session> session = sessions.lookUp(id);
        session.ifPresent(found -> remove(found, SessionEnd.DESTROYED, null, call));
        return session.isPresent();
    }

    public <T> T withFiles(SessionId id, CallContext call, Function<Workspace, T> work) {
        return use(id, call, session -> work.apply(session.workspace()));
    }

    public RunResult runFile(
            SessionId id,
            Language language,
            WorkspacePath entrypoint,
            List<String> arguments,
            RunOptions options,
            CallContext call) {
        return use(id, call, session -> {
            requireLanguage(session, language);
            session.workspace().requireFile(entrypoint);
            return run(session, Invocation.file(session.sandbox(), language, entrypoint, arguments), options, call);
        });
    }

    /** Runs code in the session's live interpreter. */
    public RunResult runCell(SessionId id, Language language, String code, RunOptions options, CallContext call) {
        requireSize(code);
        return use(id, call, session -> {
            requireLanguage(session, language);
            return run(session, Invocation.cell(session.sandbox(), language, code), options, call);
        });
    }

    public RunResult runOnce(Language language, String code, RunOptions options, CallContext call) {
        requireSize(code);
        return oneShots.run(profiles.forOneShot(language), language, code, options, call);
    }

    public Status status() {
        int open = (int) sessions.all().stream()
                .filter(session -> session.ending() == null)
                .count();
        return new Status(open, pool.spares(), containers.pendingRemovals());
    }

    /** At shutdown. A second call does nothing, so that an engine which hangs is waited for only once. */
    @Override
    public void destroy() {
        if (containers.isClosed()) {
            return;
        }
        sessions.all().forEach(session -> session.end(SessionEnd.SHUTDOWN));
        containers.closeAll();
    }

    private <T> T use(SessionId id, CallContext call, Function<Session, T> work) {
        Session session = sessions.find(id);
        sessions.expireIfDue(session, call);
        session.enter();
        try {
            call.throwIfCancelled();
            return work.apply(session);
        } catch (SupervisorException e) {
            throw lost(session, e, null, call);
        } catch (SandboxException e) {
            throw e;
        } catch (RuntimeException | OutOfMemoryError e) {
            sessions.end(session, SessionEnd.BROKEN, call); // the stream may have been left in mid-request
            throw e;
        } finally {
            session.leave();
        }
    }

    private void requireSize(String code) {
        long limit = files.maxFileBytes();
        if (Utf8.size(code) > limit) {
            throw new SandboxException(
                    ErrorCode.FILE_TOO_LARGE,
                    "code is over " + Sizes.words(limit)
                            + ". Split it into files with create_sandbox and write_files.");
        }
    }

    private static void requireLanguage(Session session, Language language) {
        SandboxProfile profile = session.sandbox().profile();
        if (!profile.has(language)) {
            String own = profile.languages().stream().map(Language::id).collect(Collectors.joining(" and "));
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST,
                    "session_id names a %s session. For %s, call create_sandbox with profile '%s'."
                            .formatted(
                                    own,
                                    language.id(),
                                    BuiltInImage.of(language).profileName()));
        }
    }

    private RunResult run(Session session, Invocation command, RunOptions options, CallContext call) {
        call.reserveMemory(Run.heapBytes(command.code(), options));
        Duration timeout = options.timeout();
        Duration remaining = session.remainingLifetime();
        boolean cutShort = remaining.compareTo(timeout) < 0;
        Run run = new Run(session.sandbox(), command, options, limits.outputCap(), call);
        try {
            Duration allowed = !cutShort ? timeout : remaining.isNegative() ? Duration.ZERO : remaining;
            boolean metDeadline = run.execute(allowed, session.variables()).ending() == Supervisor.Ending.TIMEOUT;
            session.setVariables(run.variables(call.settle()));
            return conclude(session, run.result(metDeadline && cutShort), call);
        } catch (SupervisorException e) {
            SandboxException failure = lost(session, e, run, call);
            if (failure.code() == ErrorCode.SESSION_EXPIRED) {
                return run.result(true);
            }
            throw failure;
        }
    }

    private RunResult conclude(Session session, RunResult result, CallContext call) {
        boolean cancelled = !call.settle();
        if (result.terminationReason() == TerminationReason.SESSION_EXPIRED) {
            remove(session, SessionEnd.LIFETIME, result, call);
        } else if (settings.failClosed() && (cancelled || result.timedOut())) {
            remove(session, cancelled ? SessionEnd.CANCELLED : SessionEnd.TIMED_OUT, result, call);
        } else if (session.workspace().rescanFindsUnsafeFiles() && settings.failClosed()) {
            remove(session, SessionEnd.UNSAFE_FILE, result, call);
            throw new SandboxException(
                            ErrorCode.UNSAFE_FILE_TYPE,
                            "The program left a symlink, hard link or special file in the workspace, so the session was removed. Make such files in /tmp.")
                    .beside(result);
        }
        if (cancelled) {
            throw CallContext.cancellation().beside(result);
        }
        return result;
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

    private void remove(Session session, SessionEnd reason, @Nullable RunResult output, CallContext call) {
        if (!sessions.end(session, reason, call)) {
            throw SupervisorFailures.removalFailed().beside(output);
        }
    }
}
