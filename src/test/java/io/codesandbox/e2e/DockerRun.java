package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.testing.TestEngine;
import java.util.ArrayList;
import java.util.List;

/**
 * The benchmark's usual baseline. A machine's speed drifts, so each group of rows times it again. That is done while no
 * server is at work, which would slow it and so flatter the rows.
 */
final class DockerRun {
    static final String NAME = "`docker run --rm`";

    private static final int ALONE = 11;
    private static final int IN_A_TURN = 3;

    record Turns(Samples ours, Samples dockerRun) {}

    private DockerRun() {}

    static Samples time() {
        return time(ALONE);
    }

    /** For rows so slow that the drift shows within them. {@code prepare} must leave the server at rest. */
    static Turns inTurnsWith(int count, Runnable prepare, Runnable action) {
        List<Samples> baselines = new ArrayList<>();
        Runnable before = () -> {
            prepare.run();
            baselines.add(time(IN_A_TURN));
            Samples.pause(3000); // memory that has just been freed is quicker to get
        };
        Samples ours = Samples.of(count, before, action);
        return new Turns(ours, Samples.joined(baselines.stream()));
    }

    private static Samples time(int count) {
        return Samples.of(
                count,
                () -> assertThat(TestEngine.DOCKER.cli(
                                "run",
                                "--rm",
                                "--network",
                                "none",
                                "--entrypoint",
                                "/usr/local/bin/node",
                                BuiltInImage.JAVASCRIPT.reference(),
                                "-p",
                                "1"))
                        .isEqualTo("1\n"));
    }
}
