package io.codesandbox.e2e;

import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import org.junit.jupiter.api.BeforeEach;

/** A snippet behaves the same in a spare, whose interpreter has been waiting with its libraries loaded. */
class PooledOneShotIT extends OneShotIT {
    private Spares spares;

    @Override
    Server newServer() {
        TestEngine.DOCKER.setUp();
        spares = new Spares(TestEngine.DOCKER);
        Server server = new Server(TestEngine.DOCKER, "--code-sandbox.pool-size=1");
        server.call("run_js_code", "code", "");
        server.call("run_python_code", "code", "");
        return server;
    }

    @BeforeEach
    void awaitSpares() {
        spares.awaitReady(2);
    }
}
