package io.codesandbox.e2e;

import io.codesandbox.testing.TestEngine;

class DockerIT extends LocalEngineContract {
    @Override
    TestEngine engine() {
        return TestEngine.DOCKER;
    }
}
