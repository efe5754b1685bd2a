package io.codesandbox.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A process's threads by name and its descriptors by kind, as /proc lists them. */
record Footprint(List<String> threads, List<String> descriptors) {
    /** The compilers', the timers' and the scheduler's threads start on demand, up to a fixed number. */
    private static final String FIXED_POOLS = "C\\d CompilerThre|CompletableFutu|reaper";

    private interface Reader {
        String read(Path entry) throws IOException;
    }

    static Footprint of(Process process) {
        Path folder = Path.of("/proc/" + process.pid());
        return new Footprint(
                each(folder.resolve("task"), task -> Files.readString(task.resolve("comm")))
                        .filter(name -> !name.matches(FIXED_POOLS))
                        .toList(),
                each(folder.resolve("fd"), fd -> Files.readSymbolicLink(fd).toString())
                        .map(target -> target.replaceAll(":\\[\\d+]", ""))
                        .filter(target -> !target.endsWith(".jar")) // opened when a class is first needed
                        .toList());
    }

    /** The smallest of a few samples, so that something which is just ending does not count as lasting. */
    static Footprint atRest(Process process) {
        List<Footprint> samples = new ArrayList<>();
        await().atMost(Duration.ofSeconds(60)).until(() -> samples.add(of(process)) && samples.size() == 5);
        return samples.stream()
                .min(Comparator.comparing(sample -> sample.threads.size() + sample.descriptors.size()))
                .orElseThrow();
    }

    private static Stream<String> each(Path folder, Reader reader) {
        try (Stream<Path> entries = Files.list(folder)) {
            List<String> found = new ArrayList<>();
            for (Path entry : entries.toList()) {
                try {
                    found.add(reader.read(entry).strip());
                } catch (IOException ended) {
                    // It went between the listing and the reading.
                }
            }
            return found.stream().sorted();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until the process has no descriptor beyond these, and no thread either but those named as idle. */
    void awaitNoGrowthIn(Process process, Set<String> idle) {
        await().atMost(Duration.ofSeconds(90)).untilAsserted(() -> {
            Footprint now = of(process);
            assertThat(now.threads).as("the process is alive").isNotEmpty();
            assertThat(beyond(now.descriptors, descriptors))
                    .as("new descriptors")
                    .isEmpty();
            assertThat(beyond(now.threads, threads)).as("new threads").isSubsetOf(idle);
        });
    }

    private static List<String> beyond(List<String> now, List<String> before) {
        List<String> extra = new ArrayList<>(now);
        before.forEach(extra::remove);
        return extra;
    }
}
