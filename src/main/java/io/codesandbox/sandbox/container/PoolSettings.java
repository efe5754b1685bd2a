package io.codesandbox.sandbox.container;

import java.time.Duration;
import java.util.List;

/**
 * How many spares are kept, and for how long.
 *
 * @param atStart the profiles whose spares are started with the server
 * @param longestSession the longest lifetime that a spare may be asked for as a session
 * @param longestOneShot the same, for a one-shot run
 */
public record PoolSettings(
        int size, List<String> atStart, Duration idleTimeout, Duration longestSession, Duration longestOneShot) {}
