package io.codesandbox.sandbox.workspace;

import io.codesandbox.model.Language;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.supervisor.SupervisorException;
import java.util.List;
import java.util.stream.Collectors;

/** Tells the model that the files of a one-shot run went with its container, before it offers one to the user. */
public final class LostFiles {
    private static final int MAX_NAMED = 3;

    private LostFiles() {}

    public static RunResult noted(RunResult result, Workspace workspace) {
        List<String> made;
        try {
            made = workspace.changedFiles().stream()
                    .filter(path -> Language.ALL.stream()
                            .noneMatch(language -> language.snippet().file().equals(path)))
                    .toList();
        } catch (SupervisorException stoppedAfterTheRun) {
            return result;
        }
        if (made.isEmpty()) {
            return result;
        }
        String names =
                made.stream().limit(MAX_NAMED).map(WorkspacePath::printable).collect(Collectors.joining(", "));
        return result.withHint("The files that this run made (" + names + (made.size() > MAX_NAMED ? ", ..." : "")
                + ") are gone with its container. To keep files, call create_sandbox and pass its session_id.");
    }
}
