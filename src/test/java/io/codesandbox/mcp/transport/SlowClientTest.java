package io.codesandbox.mcp.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.mcp.WireClient;
import io.codesandbox.model.Background;
import io.codesandbox.sandbox.FakeSupervisor;
import io.codesandbox.sandbox.SandboxRig;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a client that reads slowly, or not at all, can make the server hold. */
class SlowClientTest {
    @TempDir
    Path folder;

    private static int secondsUntilStalled(Outbox outbox) {
        return IntStream.rangeClosed(1, 1000)
                .filter(second -> outbox.stalledAfterAnotherSecond())
                .findFirst()
                .orElse(-1);
    }

    @ParameterizedTest
    @CsvSource({"0,-1", "1,600", "32,30"})
    void theWaitForAClientThatTakesNothingIsBounded(int unreadMib, int seconds) {
        Outbox outbox = new Outbox(OutputStream.nullOutputStream());
        IntStream.range(0, unreadMib).forEach(i -> outbox.send("x".repeat(Sizes.MIB)));
        assertThat(secondsUntilStalled(outbox)).isEqualTo(seconds);
    }

    @Test
    void takingPartOfAMessageCountsAsReading() throws InterruptedException {
        Semaphore writing = new Semaphore(0);
        Semaphore taken = new Semaphore(0);
        Outbox outbox = new Outbox(new OutputStream() {
            @Override
            public void write(int value) {}

            @Override
            public void write(byte[] bytes, int offset, int length) {
                writing.release();
                taken.acquireUninterruptibly();
            }
        });
        outbox.send("x".repeat(Sizes.MIB));
        Thread pump = Threads.start("pump", outbox::pump);
        writing.acquire();
        assertThat(secondsUntilStalled(outbox)).isEqualTo(600);
        taken.release();
        writing.acquire();
        assertThat(secondsUntilStalled(outbox)).isEqualTo(600);
        pump.interrupt();
        taken.release(100);
    }

    @Test
    void callsWaitForTheClientAndThenLoseNothing() throws IOException {
        SandboxRig rig = new SandboxRig(folder);
        String file = "'session_id':'" + rig.open().value() + "',";
        try (WireClient client = WireClient.initialized(rig)) {
            client.call(
                    "write_files",
                    "{" + file + "'files':[{'path':'a','content':'" + "x".repeat(2 * Sizes.MIB) + "'}]}");
            client.stopReading();
            IntStream.range(0, 12)
                    .forEach(id -> client.send(
                            WireClient.toolCall(id, "read_file", "{" + file + "'path':'a','max_bytes':2097152}")));
            // The write, and eight replies of 4 MiB.
            await().atMost(Background.HANG)
                    .during(Duration.ofMillis(300))
                    .until(() -> rig.audited().size() == 9);
            client.resumeReading();
            IntStream.range(0, 12)
                    .forEach(id -> assertThat(client.receive()
                                    .at("/result/structuredContent/content")
                                    .asString()
                                    .length())
                            .isEqualTo(2 * Sizes.MIB));
        }
    }

    @Test
    void runsAlreadyUnderWayCannotPileUpLargeReplies() throws IOException {
        int runs = 24;
        SandboxRig rig = new SandboxRig(folder, "max-one-shot-runs=" + runs);
        CountDownLatch allStarted = new CountDownLatch(runs);
        // Little enough for all to fit the memory budget. A control character takes 13 bytes of a reply.
        var prints = FakeSupervisor.prints("\1".repeat(6 * Sizes.MIB / 13), Supervisor.Ending.EXITED, 0);
        Semaphore turn = new Semaphore(1);
        rig.programs((sandbox, output, call) -> {
            allStarted.countDown();
            Background.waitFor(allStarted);
            turn.acquireUninterruptibly();
            return prints.play(sandbox, output, call);
        });
        try (WireClient client = WireClient.initialized(rig)) {
            client.stopReading();
            IntStream.range(0, runs)
                    .forEach(id -> client.send(
                            WireClient.toolCall(id, "run_js_code", "{'code':'','max_output_bytes':524288}")));
            IntStream.rangeClosed(1, runs).forEach(done -> {
                await().pollInterval(Duration.ofMillis(20))
                        .atMost(Background.HANG)
                        .until(() -> rig.audited().size() == done);
                turn.release();
            });
            client.resumeReading();
            List<String> outcomes = IntStream.range(0, runs)
                    .mapToObj(i -> client.receive()
                            .at("/result/structuredContent/error/code")
                            .asString("ok"))
                    .toList();
            // Sixteen replies of 6 MiB make 96 MiB; the next few may be made before those are counted.
            assertThat(outcomes).containsOnly("ok", "OUTPUT_LIMIT_EXCEEDED");
            assertThat(outcomes.stream().filter("ok"::equals).count()).isBetween(16L, 20L);
            assertThat(rig.audited())
                    .extracting(line -> line.path("result").asString())
                    .containsExactlyInAnyOrderElementsOf(outcomes);
        }
    }
}
