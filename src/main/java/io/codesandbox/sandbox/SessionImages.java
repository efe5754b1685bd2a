package io.codesandbox.sandbox;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.environment.ProjectEnvironment;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.PreparedImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.sandbox.kept.SavedLinks;
import io.codesandbox.sandbox.run.EnvironmentLinks;
import io.codesandbox.sandbox.run.EnvironmentLinks.Product;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Keeps each session on the image that the user last made for it, with {@code prepare} or {@code packages}. */
@Component
class SessionImages {
    /** A move that has failed is likely to fail again, and can take as long as a run. */
    private static final Duration RETRY_AFTER = Duration.ofMinutes(1);

    private static final int MAX_NAMED = 5;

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

    /** The profile of that name, or the default one if this server has none. */
    SandboxProfile forResumed(String name, CallContext call) {
        if (profiles.forSessions().stream().anyMatch(profile -> profile.name().equals(name))) {
            return profiles.named(name);
        }
        SandboxProfile usual = profiles.named(null);
        call.syncNotes().hint("This server does not offer the session's profile, so it now has " + usual.name() + ".");
        return usual;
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
                failed = new Session.FailedMove(wanted, e.fault(), clock.instant());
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
        if (session.sandbox().profile().image() instanceof PreparedImage image && !session.isAttached()) {
            SavedLinks.Products earlier = session.products();
            boolean done = (earlier != null && earlier.image().equals(image))
                    ? EnvironmentLinks.attachFork(session.sandbox(), call)
                    : attach(session, image, earlier == null ? List.of() : earlier.all(), call);
            if (!done) {
                call.syncNotes()
                        .hint("node_modules and the project's build products could not be put in the workspace. Run "
                                + PreparedImage.ATTACH + " to see why.");
            }
            session.setAttached();
        }
    }

    private static boolean attach(Session session, PreparedImage image, List<Product> earlier, CallContext call) {
        // A product that the user's project has since gained as a file is no longer the image's to replace.
        Set<String> ofProject = session.project().baseline().paths().stream()
                .map(WorkspacePath::value)
                .collect(Collectors.toSet());
        List<Product> replaceable = earlier.stream()
                .filter(product -> !ofProject.contains(product.path()))
                .toList();
        Optional<List<Product>> placed = EnvironmentLinks.attach(session.sandbox(), replaceable, call);
        placed.ifPresent(products -> {
            session.setProducts(new SavedLinks.Products(image, products));
            session.project()
                    .leaveOutOfChanges(products.stream().map(Product::path).toList());
            List<String> kept = products.stream()
                    .filter(product -> product.kept() && !ofProject.contains(product.path()))
                    .map(product -> WorkspacePath.printable(product.path()))
                    .toList();
            if (!kept.isEmpty()) {
                call.syncNotes().hint(describeKept(kept));
            }
        });
        return placed.isPresent();
    }

    private static String describeKept(List<String> paths) {
        return "These build products were changed in this sandbox, so they were kept and may not fit the new packages: "
                + paths.stream().limit(MAX_NAMED).collect(Collectors.joining(", "))
                + (paths.size() > MAX_NAMED ? " and " + (paths.size() - MAX_NAMED) + " more" : "")
                + ". Build them again, or delete them and run " + PreparedImage.ATTACH + ".";
    }
}
