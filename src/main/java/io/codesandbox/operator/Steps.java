package io.codesandbox.operator;

import io.codesandbox.support.AwakeClock;
import java.io.PrintStream;
import java.time.Duration;

/** Prints a line as each step of a long command begins, with the time since the command did. */
public final class Steps {
    private static final String INDENT = " ".repeat("[0:00] ".length());
    private static final int PASSING_WIDTH = 60;

    private final PrintStream out;

    // JDK 22 to 24 have a console even without a terminal. The passing lines then reach the log, which does no harm.
    @SuppressWarnings("SystemConsoleNull")
    private final boolean terminal = System.console() != null;

    private final long start = AwakeClock.nanoTime();
    private boolean passingLineShown;

    public Steps(PrintStream out) {
        this.out = out;
    }

    public void begin(String step) {
        print(elapsed() + step);
    }

    public void note(String text) {
        text.lines().forEach(line -> print(INDENT + line));
    }

    /** A sign of life for a terminal, which the next line replaces. */
    public void passing(String text) {
        if (terminal) {
            overwrite(elapsed() + "  " + text);
            passingLineShown = true;
        }
    }

    /** Leaves the terminal ready for other output. */
    public void clear() {
        if (passingLineShown) {
            overwrite("");
            passingLineShown = false;
        }
    }

    private void print(String line) {
        clear();
        out.println(line);
    }

    private void overwrite(String text) {
        out.print((text + " ".repeat(PASSING_WIDTH)).substring(0, PASSING_WIDTH) + "\r");
        out.flush();
    }

    private String elapsed() {
        Duration time = Duration.ofNanos(AwakeClock.nanoTime() - start);
        return "[%d:%02d] ".formatted(time.toMinutes(), time.toSecondsPart());
    }
}
