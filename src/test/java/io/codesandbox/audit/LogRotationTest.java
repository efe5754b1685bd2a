package io.codesandbox.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.config.SettingsFixture;
import io.codesandbox.model.Background;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogRotationTest {
    @TempDir
    Path folder;

    /** Also a program, so that real processes can share a log: FILE FIRST COUNT BACKUPS. */
    public static void main(String... arguments) {
        AuditLog log = new AuditLog(
                AuditSettings.of(SettingsFixture.of(
                        "audit-log=" + arguments[0], "audit-max-size=4KB", "audit-backups=" + arguments[3])),
                Clock.systemUTC());
        int first = Integer.parseInt(arguments[1]);
        for (int number = first; number < first + Integer.parseInt(arguments[2]); number++) {
            log.write(new AuditRecord("list_files", null, null, Duration.ofMillis(number)));
        }
    }

    private String log() {
        return folder.resolve("audit.jsonl").toString();
    }

    /** From the oldest file to the newest. */
    private List<Integer> numbers() {
        return IntStream.iterate(100, number -> number >= 0, number -> number - 1)
                .mapToObj(number -> Path.of(log() + (number == 0 ? "" : "." + number)))
                .filter(Files::isRegularFile)
                .flatMap(file -> AuditLines.in(file).stream())
                .map(line -> line.get("duration_ms").asInt())
                .toList();
    }

    @Test
    void theNewestLinesAreKeptInOrderInTheSetNumberOfFiles() {
        main(log(), "0", "500", "2");

        List<Integer> kept = numbers();
        assertThat(kept)
                .isEqualTo(IntStream.range(500 - kept.size(), 500).boxed().toList());
        assertThat(folder.resolve("audit.jsonl.2").toFile().length()).isBetween(4096L, 4300L);
        assertThat(folder.resolve("audit.jsonl.3")).doesNotExist();
    }

    @Test
    void aLogThatIsAlreadyTooLargeMovesWhole() throws IOException {
        String old = "{\"duration_ms\":7}\n".repeat(1000);
        Files.writeString(Path.of(log()), old);

        main(log(), "0", "2", "2");

        assertThat(Files.readString(folder.resolve("audit.jsonl.1"))).startsWith(old);
        assertThat(numbers()).hasSize(1002);
    }

    @Test
    void aRotationThatFailsLosesNoLine() throws IOException {
        Files.createDirectories(folder.resolve("audit.jsonl.1/in the way"));

        main(log(), "0", "200", "1");

        assertThat(numbers()).hasSize(200);
    }

    @Test
    void severalProcessesLoseNoLineAcrossRotations() {
        IntStream.range(0, 3)
                .mapToObj(writer -> Background.inBackground(() -> Command.run(
                        TestEngine.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        LogRotationTest.class.getName(),
                        log(),
                        Integer.toString(writer * 1000),
                        "1000",
                        "100")))
                .toList()
                .forEach(writer -> assertThat(writer.join().stderr()).isEmpty());

        assertThat(numbers()).hasSize(3000).doesNotHaveDuplicates();
        assertThat(folder.resolve("audit.jsonl.20")).exists();
    }
}
