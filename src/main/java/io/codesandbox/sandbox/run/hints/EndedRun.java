package io.codesandbox.sandbox.run.hints;

import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.result.TerminationReason;
import io.codesandbox.sandbox.run.output.Figures;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.support.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The facts from which a run's hint is made. Pictures are dropped when the server has no memory for them, and a value is
 * unshown when the code ended in one that was not printed.
 */
public record EndedRun(
        SandboxProfile profile,
        Supervisor.Mode mode,
        @Nullable Language language,
        String code,
        List<String> argv,
        Supervisor.Exit exit,
        @Nullable TerminationReason reason,
        Set<Language> lostVariables,
        String stdout,
        String stderr,
        Figures figures,
        boolean picturesDropped,
        boolean valueUnshown) {
    public @Nullable String hint() {
        boolean failed = exit.code() != 0;
        List<String> hints =
                new ArrayList<>(SurvivalHints.ofRun(profile, mode, exit, lostVariables, failed ? stderr : ""));
        if (reason == TerminationReason.OUT_OF_MEMORY) {
            hints.add("The sandbox has " + Sizes.words(profile.resources().memoryBytes())
                    + " of memory, and its files count against it.");
        }
        if (picturesDropped) {
            hints.add("Figures were left out, because other calls held the server's memory. Send fewer at once.");
        } else if (figures.omitted() > 0) {
            hints.add("Figures were left out: a run returns at most " + Figures.MAX_PICTURES + ", of "
                    + Sizes.words(Figures.MAX_BYTES) + " each and " + Sizes.words(Figures.MAX_TOTAL_BYTES)
                    + " in all.");
        }
        if (valueUnshown && !failed && stdout.isEmpty() && figures.pictures().isEmpty()) {
            hints.add("Nothing was printed: a one-shot run does not show its last expression's value. Use "
                    + (Language.JAVASCRIPT.equals(language) ? "console.log() to print it." : "print()."));
        }
        // A command's errors are often on stdout, through 2>&1 or a test runner.
        hints.addAll(CodeHints.of(profile, code, argv, failed, language == null ? stdout + "\n" + stderr : stderr));
        return hints.isEmpty() ? null : String.join(" ", hints);
    }
}
