package io.codesandbox.e2e;

import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Command;
import io.codesandbox.testing.TestEngine;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds a server's spares from outside: they are the containers whose interpreter is stopped. */
final class Spares {
    private final TestEngine engine;
    private final Set<String> others;

    /** To be made before the server starts. */
    Spares(TestEngine engine) {
        this.engine = engine;
        this.others = new HashSet<>(engine.containers());
    }

    /** Waits until that many are ready, and returns them. */
    List<String> awaitReady(int count) {
        return await().atMost(Duration.ofSeconds(90))
                .pollDelay(Duration.ofMillis(200))
                .pollInterval(Duration.ofMillis(400))
                .until(
                        () -> engine.containers().stream()
                                .filter(id -> !others.contains(id) && isReady(id))
                                .toList(),
                        ready -> ready.size() >= count);
    }

    /** The next spare, which later calls pass over. */
    String awaitNext() {
        String spare = awaitReady(1).get(0);
        others.add(spare);
        return spare;
    }

    private boolean isReady(String container) {
        return Command.run(engine.program(), "top", container, "-o", "pid,state")
                .stdout()
                .lines()
                .anyMatch(line -> line.strip().endsWith(" T"));
    }
}
