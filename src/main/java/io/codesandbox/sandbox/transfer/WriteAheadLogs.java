package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.PathRules;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import java.util.Optional;

/** SQLite keeps a database's latest committed rows in a second file, so a copy of the first alone lacks them. */
final class WriteAheadLogs {
    private static final String ENDING = "-wal";

    private WriteAheadLogs() {}

    static Optional<WorkspacePath> logOf(WorkspacePath database) {
        try {
            return Optional.of(PathRules.ANY_SPELLING.file(database.value() + ENDING, "paths"));
        } catch (SandboxException tooLong) {
            return Optional.empty();
        }
    }

    static Optional<String> databaseOf(String log) {
        return log.endsWith(ENDING) ? Optional.of(log.substring(0, log.length() - ENDING.length())) : Optional.empty();
    }

    static String hintFor(WorkspacePath log) {
        return "The latest rows of a database are in " + WorkspacePath.printable(log.value())
                + ", which was not copied. Copy both files, or close the database and copy it again.";
    }
}
