package io.codesandbox.sandbox;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.environment.ProjectEnvironment;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.PreparedImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.sandbox.run.EnvironmentLinks;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Keeps each session on the image that the user last made for it, with {@code prepare} or {@code packages}. */
@Component
class SessionImages {
    /** A move that has failed is likely to fail again, and can take as long as a run. */
    private static final Duration RETRY_AFTER = Duration.ofMinutes(1);

    private final SessionForker forker;
    private final SandboxProfiles profiles;
    private final ProjectEnvironment environment;
    private final SessionSettings settings;
    private final Clock clock;

    SessionImages(
            SessionForker forker,
            SandboxProfiles profiles,
            ProjectEnvironment environment,
            SessionSettings settings,
            Clock clock) {
        this.forker = forker;
        this.profiles = profiles;
        this.environment = environment;
        this.settings = settings;
        this.clock = clock;
    }

    SandboxProfile forProject(CallContext call) {
        ProjectEnvironment.State state = environment.current();
        state.hint().ifPresent(call.syncNotes()::hint);
        SandboxProfile profile = state.image().map(profiles::prepared).orElseGet(profiles::forCommands);
        return settings.projectEnvironment() ? profile.forProject(true) : profile;
    }

    /** The caller has the session's turn. If the move cannot be made, the call goes on in the sandbox that there is. */
    void moveIfOutdated(Session session, CallContext call) {
        SandboxProfile own = session.sandbox().profile();
        SandboxProfile wanted;
        try {
            wanted = session.project().followsHost() ? forProject(call) : profiles.latest(own);
        } catch (SandboxException engineIsSilent) {
            return; // an open session needs no engine
        }
        if (wanted.equals(own) || !settings.moveSessions()) {
            return;
        }
        String outdated = "The user has changed the installed packages, and this sandbox still has the earlier ones. ";
        if (session.jobs().anyOpen()) {
            call.syncNotes()
                    .hint(outdated
                            + "It moves over once its background jobs are ended, with check_job and stop: true.");
            return;
        }
        Session.FailedMove failed = session.failedMove();
        if (failed == null
                || !failed.target().equals(wanted)
                || clock.instant().isAfter(failed.at().plus(RETRY_AFTER))) {
            try {
                call.syncNotes().hint(describe(forker.move(session, wanted, call)));
                return;
            } catch (SandboxException e) {
                call.throwIfCancelled();
                if (session.ending() != null) {
                    throw e;
                }
                failed = new Session.FailedMove(
                        wanted, e.fault(), clock.instant());
                session.setFailedMove(failed);
            }
        }
        call.syncNotes().hint(outdated + "It could not move over, and tries again in a minute: " + failed.reason());
    }

    private static String describe(SessionForker.Fork moved) {
        String leftOut = moved.variablesLeftOut().isEmpty()
                ? ""
                : " These Python variables were left out: "
                        + moved.variablesLeftOut().stream()
                                .map(WorkspacePath::printable)
                                .collect(Collectors.joining(", "))
                        + ".";
        return "This sandbox has moved to the packages that the user installed, with its workspace but not /tmp."
                + leftOut + (moved.hint() == null ? "" : " " + moved.hint());
    }

    /** Does a call's work, once the project's files are in the sandbox. */
    <T> T withEnvironment(Session session, CallContext call, Function<Session, T> work) {
        attachOnce(session, call);
        T result = work.apply(session);
        SandboxProfile profile = session.sandbox().profile();
        // The run's own hint may have found the module in the workspace. That does not bring what the module needs.
        if (profile.holdsProject()
                && !(profile.image() instanceof PreparedImage)
                && result instanceof RunResult run
                && run.exitCode() != 0
                && !String.valueOf(run.hint()).contains("code-sandbox-mcp prepare")
                && (run.stdout() + run.stderr()).contains("ModuleNotFoundError: No module named")) {
            call.syncNotes()
                    .hint(
                            "To have the project installed, with what it declares, ask the user to run `code-sandbox-mcp prepare`.");
        }
        return result;
    }

    private void attachOnce(Session session, CallContext call) {
        if (session.sandbox().profile().image() instanceof PreparedImage && !session.isAttached()) {
            EnvironmentLinks.attach(session.sandbox(), call)
                    .ifPresentOrElse(
                            session.project()::leaveOutOfChanges,
                            () -> call.syncNotes()
                                    .hint(
                                            "node_modules and the project's build products could not be put in the workspace. Run "
                                                    + PreparedImage.ATTACH + " to see why."));
            session.setAttached();
        }
    }
}
