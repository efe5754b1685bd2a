package io.codesandbox.sandbox.container;

import java.time.Duration;
import java.time.Instant;

/** What has lately been asked of one kind of spare: whether any is wanted, and how many were taken in one burst. */
final class Demand {
    /** Calls that come closer together than this leave no time to refill. */
    private static final Duration BURST_GAP = Duration.ofMillis(500);

    private static final Duration BURST_MEMORY = Duration.ofMinutes(5);

    private Instant wantedUntil = Instant.MIN;
    private Instant lastUse = Instant.MIN;
    private int currentBurst;
    private int largestBurst;
    private Instant largestUntil = Instant.MIN;

    void noteUse(Instant now) {
        currentBurst = now.isBefore(lastUse.plus(BURST_GAP)) ? currentBurst + 1 : 1;
        lastUse = now;
        if (currentBurst >= burst(now)) {
            largestBurst = currentBurst;
            largestUntil = now.plus(BURST_MEMORY);
        }
    }

    void wantUntil(Instant end) {
        wantedUntil = end;
    }

    boolean isWanted(Instant now) {
        return now.isBefore(wantedUntil);
    }

    int burst(Instant now) {
        return now.isBefore(largestUntil) ? largestBurst : 1;
    }
}
