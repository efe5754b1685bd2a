package io.codesandbox.e2e;

import io.codesandbox.testing.TestEngine;

/** Where no Podman service runs, this also covers the one that the server starts for itself. */
class PodmanIT extends LocalEngineContract {
    @Override
    TestEngine engine() {
        return TestEngine.PODMAN;
    }
}
