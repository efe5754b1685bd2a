package io.codesandbox.sandbox.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.apply.Change;
import io.codesandbox.sandbox.transfer.ExportNames;
import io.codesandbox.support.Sha256;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What the user is asked before the project is written. What tools run or obey unasked, and what is deleted, comes first. */
final class ApplyQuestion {
    private ApplyQuestion() {}

    /** It names every file, so what else matters comes first. {@code patch}: where the user can read the changes. */
    static String text(ChangeSet found, Optional<String> patch) {
        List<Change> changes = found.changes();
        int leftOut = found.conflicts().size() + found.skipped().size();
        return "Write the sandbox's changes to " + changes.size() + (changes.size() == 1 ? " file" : " files")
                + " of your project? This is code that will run on your machine."
                + patch.map(place -> " You can read it first in " + place).orElse("")
                + (leftOut > 0
                        ? "\nIts changes to " + leftOut
                                + " more are left out, as they conflict with yours or are never written."
                        : "")
                + changes.stream()
                        .sorted(Comparator.comparing(change -> warnings(change).isEmpty()))
                        .map(ApplyQuestion::line)
                        .collect(Collectors.joining("\n", "\n\n", ""));
    }

    private static String line(Change change) {
        List<String> warnings = warnings(change);
        return (change.after() == null ? "delete " : change.before() == null ? "add " : "change ")
                + WorkspacePath.printable(change.path().value())
                + (warnings.isEmpty() ? "" : "  [" + String.join(", ", warnings) + "]");
    }

    private static List<String> warnings(Change change) {
        List<String> warnings = new ArrayList<>();
        if (ExportNames.isHidden(change.path().value())) {
            warnings.add("dot-file");
        }
        Change.Side after = change.after();
        if (after == null) {
            warnings.add("deletion");
        } else if (after.version().isLink()) {
            warnings.add("link to " + WorkspacePath.printable(new String(after.bytes(), UTF_8)));
        } else if (after.version().type() == FileVersion.Type.EXECUTABLE) {
            warnings.add("executable");
        }
        return warnings;
    }

    /** Equal for two sets of changes only if they do exactly the same, to the same files. */
    static String digest(List<Change> changes) {
        StringBuilder all = new StringBuilder();
        for (Change change : changes) {
            all.append(change.path().value()).append('\0');
            for (Change.Side side : Arrays.asList(change.before(), change.after())) {
                all.append(side == null ? "" : side.version().type() + Sha256.of(side.bytes()))
                        .append('\0');
            }
        }
        return Sha256.of(all.toString());
    }
}
