package io.codesandbox.sandbox.run;

import io.codesandbox.config.PassedVariables;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.container.SparePool;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.support.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Starts a spare's interpreters ahead of time, with the commands that its first runs would use. */
public final class SpareWarmer implements SparePool.Warmer {
    private static final RunOptions OPTIONS = new RunOptions(Duration.ofSeconds(30), "", 1);
    /** Upper estimates from docs/performance.md. */
    private static final long PRELOADED_BYTES = 200L * Sizes.MIB;

    private static final long BARE_BYTES = 50L * Sizes.MIB;

    private final RunLimits limits;
    private final PassedVariables passed;

    public SpareWarmer(RunLimits limits, PassedVariables passed) {
        this.limits = limits;
        this.passed = passed;
    }

    /** If an interpreter does not start, the sandbox is as good as a new one, and its first run shows why. */
    @Override
    public boolean warm(Sandbox sandbox, SparePool.Use use, CallContext call) {
        for (Invocation command : firstRuns(sandbox, use)) {
            Run run = new Run(sandbox, command.preparation(sandbox.profile()), OPTIONS, limits.outputCap(), call);
            if (call.isCancelled()
                    || run.execute(OPTIONS.timeout(), CellVariables.NONE).ending() == Supervisor.Ending.CANCELLED) {
                return false;
            }
            var unused = run.result(false); // loads the code that the first call's result needs
        }
        return true;
    }

    private List<Invocation> firstRuns(Sandbox sandbox, SparePool.Use use) {
        List<Invocation> commands = new ArrayList<>();
        for (Language language : sandbox.profile().languages()) {
            boolean snippet = use.equals(SparePool.Use.ANY) || language.equals(use.oneShotLanguage());
            if (snippet) {
                commands.add(Invocation.snippet(sandbox, language, passed.values()));
            }
            if (use.session()
                    && language.cellCommand() != null
                    && !(snippet && language.has(Language.Trait.SNIPPET_SPARE_TAKES_CELLS))) {
                commands.add(Invocation.cell(sandbox, language, ""));
            }
        }
        return commands;
    }

    @Override
    public long bytes(SandboxProfile profile) {
        return profile.languages().stream()
                .mapToLong(language -> Invocation.preloads(profile, language).isEmpty() ? BARE_BYTES : PRELOADED_BYTES)
                .reduce(Long::sum)
                .orElse(BARE_BYTES);
    }
}
