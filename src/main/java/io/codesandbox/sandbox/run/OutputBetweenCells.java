package io.codesandbox.sandbox.run;

import io.codesandbox.model.Language;
import io.codesandbox.sandbox.run.output.ShownStream;
import io.codesandbox.sandbox.run.output.Streams;
import io.codesandbox.supervisor.Supervisor;
import java.util.HashMap;
import java.util.Map;

/**
 * What a session's interpreters printed between their cells. The supervisor hands it over as a cell starts, and it is
 * kept here until a result has carried it, since a cancelled cell has none.
 */
public final class OutputBetweenCells {
    private final boolean shaped;
    private final Map<Language, Streams> unreported = new HashMap<>();

    public OutputBetweenCells(boolean shaped) {
        this.shaped = shaped;
    }

    /** Empty for anything but a cell. */
    Streams before(Invocation command) {
        Language language = command.language();
        return language != null && command.mode() == Supervisor.Mode.CELL
                ? unreported.computeIfAbsent(language, first -> Streams.of(ShownStream.EARLIER_BYTES, shaped))
                : Streams.of(0, false);
    }

    /** The client gets the result of that run. */
    public void reportedBy(Invocation command) {
        if (command.mode() == Supervisor.Mode.CELL) {
            unreported.remove(command.language());
        }
    }
}
