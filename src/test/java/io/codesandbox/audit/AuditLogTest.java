package io.codesandbox.audit;

import static io.codesandbox.model.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.codesandbox.config.SettingsFixture;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.model.result.TerminationReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

class AuditLogTest {
    private static final Clock CLOCK = Clock.fixed(Instant.parse("2030-01-01T00:00:00.123456Z"), ZoneOffset.UTC);
    private static final AuditRecord PLAIN = new AuditRecord("list_files", null, null, Duration.ZERO);

    @TempDir
    Path folder;

    private static AuditLog log(Path file) {
        return new AuditLog(AuditSettings.of(SettingsFixture.of("audit-log=" + file)), CLOCK);
    }

    @Test
    void aLineHoldsCountsAndAHashButNoContent() {
        Path file = folder.resolve("audit.jsonl");
        RunResult run = new RunResult(
                124,
                "private",
                "private",
                true,
                false,
                false,
                7,
                8,
                9,
                TerminationReason.TIMEOUT,
                null,
                null,
                null,
                null,
                List.of());
        log(file)
                .write(new AuditRecord(
                                "run_javascript",
                                new SessionId("abc"),
                                ErrorCode.UNSAFE_FILE_TYPE,
                                Duration.ofMillis(12))
                        .run(run)
                        .count(AuditRecord.Count.FILE_COUNT, 2)
                        .count(AuditRecord.Count.SUBMITTED_BYTES, 3)
                        .cleanup(CallContext.Cleanup.REMOVED));
        assertThat(AuditLines.in(file)).containsExactly(JsonMapper.shared().readTree("""
                {"timestamp": "2030-01-01T00:00:00.123Z", "tool": "run_javascript", "session_hash": "ba7816bf8f01cfea",
                 "result": "UNSAFE_FILE_TYPE", "duration_ms": 12, "exit_code": 124, "timed_out": true, "file_count": 2,
                 "submitted_bytes": 3, "stdout_bytes": 7, "stderr_bytes": 8, "cleanup_result": "removed"}"""));
    }

    @Test
    void fieldsThatDoNotApplyAreLeftOut() {
        Path file = folder.resolve("audit.jsonl");
        log(file).write(PLAIN);
        assertThat(AuditLines.in(file).get(0).propertyNames())
                .containsExactly("timestamp", "tool", "result", "duration_ms");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void onlyTheOwnerCanReadTheLogEvenIfItWasOpenedUp() throws IOException {
        Path file = folder.resolve("new/audit.jsonl");
        log(file).write(PLAIN);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
        log(file).write(PLAIN);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(AuditLines.in(file)).hasSize(2);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aLinkIsNotFollowed() throws IOException {
        Path target = Files.createFile(folder.resolve("target"));
        log(Files.createSymbolicLink(folder.resolve("audit.jsonl"), target)).write(PLAIN);
        assertThat(target).isEmptyFile();
    }

    @Test
    void severalAppendersLoseAndMixNoLines() {
        Path file = folder.resolve("new/audit.jsonl");
        CyclicBarrier start = new CyclicBarrier(8);
        IntStream.range(0, 8)
                .mapToObj(writer -> inBackground(() -> {
                    AuditLog own = log(file);
                    start.await();
                    for (int i = 0; i < 100; i++) {
                        own.write(new AuditRecord("list_files", null, null, Duration.ofMillis(writer * 100L + i)));
                    }
                    return writer;
                }))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(AuditLines.in(file).stream()
                        .map(line -> line.path("duration_ms").asInt()))
                .hasSize(800)
                .doesNotHaveDuplicates();
    }

    @Test
    void aDisabledLogMakesNoFile() {
        new AuditLog(
                        AuditSettings.of(SettingsFixture.of(
                                "audit-enabled=false", "audit-log=" + folder.resolve("new/audit.jsonl"))),
                        CLOCK)
                .write(PLAIN);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void anUnwritableLogWarnsOnceWithoutItsPathAndRecovers() throws IOException {
        Path obstacle = Files.createFile(folder.resolve("obstacle"));
        Path file = obstacle.resolve("audit.jsonl");
        AuditLog log = log(file);
        Logger logger = (Logger) LoggerFactory.getLogger(AuditLog.class);
        ListAppender<ILoggingEvent> warnings = new ListAppender<>();
        warnings.start();
        logger.addAppender(warnings);
        try {
            log.write(PLAIN);
            log.write(PLAIN);
        } finally {
            logger.detachAppender(warnings);
        }
        assertThat(warnings.list).hasSize(1);
        assertThat(warnings.list.get(0).getFormattedMessage())
                .contains("CODE_SANDBOX_AUDIT_LOG")
                .doesNotContain("obstacle");
        Files.delete(obstacle);
        log.write(PLAIN);
        assertThat(AuditLines.in(file)).hasSize(1);
    }
}
