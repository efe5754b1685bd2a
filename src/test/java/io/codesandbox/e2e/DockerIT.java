package io.codesandbox.e2e;

import io.codesandbox.testing.TestEngine;

class DockerIT extends EngineContract {
    @Override
    TestEngine engine() {
        return TestEngine.DOCKER;
    }
}
