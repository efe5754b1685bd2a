package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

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

    /** Whether the kernel then grants large pages is up to the machine. */
    @Test
    void mostOfTheLibrariesObjectsLieInAStretchThatLargePagesFit() {
        assertThat(stdout(python("""
                import pandas, sys
                spans = [[int(end, 16) for end in line.split()[0].split('-')] for line in open('/proc/self/maps')]
                long_spans = [(start, end) for start, end in spans if end - start >= 32 << 20]
                places = [id(module) for name, module in sys.modules.items() if name.startswith('pandas.')]
                inside = sum(start <= place < end for place in places for start, end in long_spans)
                print(inside > 0.8 * len(places))
                """))).isEqualTo("True\n");
    }
}
