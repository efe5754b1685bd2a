package io.codesandbox.sandbox;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.Language;
import io.codesandbox.sandbox.run.RunLimits;
import io.codesandbox.sandbox.run.VariableTransfer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Makes a new session that starts as a copy of another. A fork that fails is removed, and the source is kept. */
@Component
class SessionForker {
    /** {@code hint}: what else the source has that the fork lacks. */
    record Fork(
            Session session,
            List<String> variablesLeftOut,
            @Nullable String hint) {}

    private final Sessions sessions;
    private final RunLimits limits;

    SessionForker(Sessions sessions, RunLimits limits) {
        this.sessions = sessions;
        this.limits = limits;
    }

    /** The caller has the source's turn. */
    Fork fork(Session source, CallContext call) {
        Session target = sessions.open(source.sandbox().profile());
        boolean made = false;
        try {
            target.enter(); // so that a long copy is not taken for idleness
            source.workspace().copyTo(target.workspace(), call);
            List<String> leftOut = source.variables().live().contains(Language.PYTHON)
                    ? copyVariables(source, target, call)
                    : List.of();
            made = call.settle();
            call.throwIfCancelled();
            return new Fork(target, leftOut, hint(source));
        } finally {
            target.leave();
            if (!made) {
                // With a context of its own, since the call's would tell the client that the source was removed.
                sessions.end(target, SessionEnd.BROKEN, new CallContext());
            }
        }
    }

    private List<String> copyVariables(Session source, Session target, CallContext call) {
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

    private static @Nullable String hint(Session source) {
        List<String> lacking = new ArrayList<>();
        source.variables().live().stream()
                .filter(language -> !language.equals(Language.PYTHON))
                .forEach(language -> lacking.add("the variables of " + language.id() + " cells"));
        if (source.jobs().anyOpen()) {
            lacking.add("background jobs");
        }
        return lacking.isEmpty() ? null : "The fork does not have " + String.join(" or ", lacking) + ".";
    }
}
