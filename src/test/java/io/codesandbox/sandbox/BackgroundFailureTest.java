package io.codesandbox.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.Background;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BackgroundFailureTest {
    @Test
    void aScheduledTaskThatFailsIsLoggedOnceWithoutMessagesAndRunsAgain() {
        PrintStream stderr = System.err;
        ByteArrayOutputStream logged = new ByteArrayOutputStream();
        System.setErr(new PrintStream(logged, true, UTF_8));
        AtomicInteger runs = new AtomicInteger();
        var task = new SandboxConfiguration()
                .taskScheduler()
                .scheduleWithFixedDelay(
                        () -> {
                            runs.incrementAndGet();
                            var failure = new IllegalStateException("canary", new IOException("canary"));
                            failure.addSuppressed(new ArithmeticException("canary"));
                            throw failure;
                        },
                        Duration.ofMillis(5));
        try {
            await().atMost(Background.HANG).until(() -> runs.get() >= 3);
        } finally {
            task.cancel(false);
            System.setErr(stderr);
        }
        assertThat(logged.toString(UTF_8))
                .containsOnlyOnce("ERROR: A background task failed")
                .containsSubsequence(
                        "IllegalStateException",
                        "\tat ",
                        "BackgroundFailureTest",
                        "Thread.run",
                        "Suppressed: java.lang.ArithmeticException",
                        "Caused by: java.io.IOException",
                        "\tat ")
                .doesNotContain("canary");
    }
}
