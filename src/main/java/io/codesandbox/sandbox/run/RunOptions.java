package io.codesandbox.sandbox.run;

import java.time.Duration;

/**
 * What any run's request may set.
 *
 * @param shownBytes how much of each stream the result shows
 */
public record RunOptions(Duration timeout, String stdin, int shownBytes) {
    @Override
    public String toString() {
        return "RunOptions";
    }
}
