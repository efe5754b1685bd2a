package io.codesandbox.sandbox.run;

import io.codesandbox.config.PassedVariables;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.Language;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.container.SparePool;
import java.time.Duration;

/** Starts a spare's interpreter ahead of time, with the command that its first run would use. */
public final class SpareWarmer implements SparePool.Warmer {
    private static final RunOptions OPTIONS = new RunOptions(Duration.ofSeconds(30), "", 1);

    private final RunLimits limits;
    private final PassedVariables passed;

    public SpareWarmer(RunLimits limits, PassedVariables passed) {
        this.limits = limits;
        this.passed = passed;
    }

    /** If the interpreter does not start, the sandbox is as good as a new one, and its first run shows why. */
    @Override
    public void warm(Sandbox sandbox, SparePool.Use use) {
        Language oneShot = use.oneShotLanguage();
        if (oneShot != null) {
            prepare(sandbox, Invocation.snippet(sandbox, oneShot, passed.values()));
        } else if (!use.oneShot()) {
            sandbox.profile().languages().stream()
                    .filter(language -> language.cellCommand() != null)
                    .forEach(language -> prepare(sandbox, Invocation.cell(sandbox, language, "")));
        }
    }

    private void prepare(Sandbox sandbox, Invocation command) {
        new Run(sandbox, command.preparation(sandbox.profile()), OPTIONS, limits.outputCap(), new CallContext())
                .execute(OPTIONS.timeout(), CellVariables.NONE);
    }
}
