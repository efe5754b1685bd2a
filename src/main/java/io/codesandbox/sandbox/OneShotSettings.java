package io.codesandbox.sandbox;

import io.codesandbox.config.SandboxProperties;

/** How many one-shot runs may be under way, and how many more may wait. */
record OneShotSettings(int maxRuns, int maxQueue) {
    static OneShotSettings of(SandboxProperties all) {
        return new OneShotSettings(all.maxOneShotRuns(), all.maxOneShotQueue());
    }
}
