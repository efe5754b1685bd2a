package io.codesandbox.sandbox;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.sandbox.container.OwnedContainers;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.run.RunLimits;
import io.codesandbox.sandbox.run.VariableTransfer;
import io.codesandbox.sandbox.run.hints.SurvivalHints;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Makes a new session that starts as a copy of another. A fork that fails is removed, and the source is kept. */
@Component
class SessionForker {
    /** {@code hint}: what else the source has that the fork lacks. */
    record Fork(
            Session session,
            List<String> variablesLeftOut,
            boolean stateLost,
            @Nullable String hint) {}

    private final Sessions sessions;
    private final OwnedContainers containers;
    private final RunLimits limits;

    SessionForker(Sessions sessions, OwnedContainers containers, RunLimits limits) {
        this.containers = containers;
        this.sessions = sessions;
        this.limits = limits;
    }

    /** The caller has the source's turn. */
    Fork fork(Session source, CallContext call) {
        Session target = sessions.open(source.sandbox().profile());
        boolean made = false;
        try {
            target.enter(); // so that a long copy is not taken for idleness
            Fork fork = copy(source, target, "The fork", call);
            made = call.commitToReply();
            call.throwIfCancelled();
            return fork;
        } finally {
            target.leave();
            if (!made) {
                // With a context of its own, since the call's would tell the client that the source was removed.
                sessions.end(target, SessionEnd.BROKEN, new CallContext());
            }
        }
    }

    /** Gives the session a copy of itself in a sandbox of that profile, with the same ID and end. The caller has its turn. */
    Fork move(Session session, SandboxProfile profile, CallContext call) {
        Sandbox earlier = session.sandbox();
        Session target = sessions.start(session.id(), profile, session.remainingLifetime());
        boolean moved = false;
        try {
            Fork copy = copy(session, target, "It", call);
            call.throwIfCancelled();
            moved = session.moveTo(target);
            if (!moved) {
                throw requireNonNull(session.ending()).refusal();
            }
            return copy;
        } finally {
            containers.discard(moved ? earlier : target.sandbox());
        }
    }

    /** {@code subject}: what the hint calls the target. */
    private Fork copy(Session source, Session target, String subject, CallContext call) {
        source.kept().ifPresent(kept -> kept.reviveInterpreter(source, call));
        source.workspace().copyTo(target.workspace(), call);
        source.setVariables(
                source.variables().withOnly(source.sandbox().supervisor().liveSlots()));
        source.project().copyTo(target.project());
        target.setProducts(source.products());
        VariableTransfer.Gaps gaps = source.variables().live().contains(Language.PYTHON)
                ? copyVariables(source, target, call)
                : VariableTransfer.Gaps.NONE;
        Set<Language> lost = source.variables().lostToAFork();
        return new Fork(target, gaps.leftOut(), !lost.isEmpty(), hint(source, subject, lost, gaps));
    }

    private VariableTransfer.Gaps copyVariables(Session source, Session target, CallContext call) {
        VariableTransfer transfer = new VariableTransfer(
                source.sandbox(),
                source.variables(),
                target.sandbox(),
                limits.outputCap(),
                source.within(limits.defaultTimeout()),
                call);
        try {
            return transfer.run();
        } finally {
            source.setVariables(transfer.inSource());
            target.setVariables(transfer.inTarget());
        }
    }

    private static @Nullable String hint(
            Session source, String subject, Set<Language> lost, VariableTransfer.Gaps gaps) {
        List<String> hints = new ArrayList<>();
        if (!lost.isEmpty()) {
            hints.add(SurvivalHints.variablesLost(source.sandbox().profile(), lost));
        }
        List<String> lacking = new ArrayList<>();
        source.variables().live().stream()
                .filter(language -> !language.equals(Language.PYTHON))
                .forEach(language -> lacking.add("the variables of " + language.id() + " cells"));
        if (source.jobs().anyOpen()) {
            lacking.add("background jobs");
        }
        if (gaps.unnamed() > 0) {
            lacking.add(gaps.unnamed() + " Python variables besides those in variables_left_out");
        }
        if (!lacking.isEmpty()) {
            hints.add(subject + " does not have " + String.join(" or ", lacking) + ".");
        }
        if (gaps.folderMissing()) {
            hints.add("Python's working folder was deleted or is not copied, so it is now /workspace.");
        }
        return hints.isEmpty() ? null : String.join(" ", hints);
    }
}
