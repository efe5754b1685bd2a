package io.codesandbox.sandbox;

import static io.codesandbox.model.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Language;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.result.JobReport;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.sandbox.run.ShellCommand;
import io.codesandbox.supervisor.Supervisor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Output that the supervisor hands over only once reaches the client, whenever a cancel comes. */
class CancelledCallsTest {
    private SandboxRig rig;
    private SessionId id;

    @BeforeEach
    void open(@TempDir Path folder) {
        rig = new SandboxRig(folder, "commands=true", "fail-closed=false");
        id = rig.open();
    }

    private void supervisorSends(BiConsumer<Supervisor.Output, CallContext> frames) {
        rig.programs((sandbox, output, call) -> {
            frames.accept(output, call);
            return new Supervisor.Exit(
                    Supervisor.Ending.EXITED, 3, true, Supervisor.Interpreter.NONE, 1, 0, 0, Set.of(), Set.of());
        });
    }

    private String startJob(boolean staysRunning) {
        ShellCommand command = new ShellCommand("work", PathRules.CANONICAL.orRoot(".", "cwd"), Map.of());
        rig.supervisor().jobs = new Supervisor.Jobs(staysRunning ? Set.of(0) : Set.of(), Duration.ZERO);
        return rig.service
                .startJob(id, command, SandboxRig.OPTIONS, new CallContext())
                .jobId();
    }

    private JobReport check(String job, CallContext call) {
        return rig.service.checkJob(id, job, false, SandboxRig.OPTIONS, call);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatACancelledCheckWasSentComesOnceWithTheNext(boolean running) {
        String job = startJob(running);
        supervisorSends((output, call) -> {
            call.cancel();
            output.stdout(UTF_8.encode("early "));
            output.stderr(UTF_8.encode("warning "));
        });
        assertRefused(ErrorCode.CANCELLED, () -> check(job, new CallContext()));
        assertRefused(ErrorCode.CANCELLED, () -> check(job, new CallContext()));
        supervisorSends((output, call) -> output.stdout(UTF_8.encode("late")));

        assertThat(check(job, new CallContext()))
                .isEqualTo(new JobReport(
                        running, running ? null : 3, "early early late", "warning warning ", false, false, null, null));
        supervisorSends((output, call) -> {});
        assertThat(check(job, new CallContext()).stdout()).isEmpty();
    }

    @Test
    void aCheckThatHasTakenOutputIsAnswered() {
        String job = startJob(true);
        supervisorSends((output, call) -> {
            output.stdout(UTF_8.encode("taken"));
            call.cancel();
        });
        CallContext call = new CallContext();

        assertThat(check(job, call).stdout()).isEqualTo("taken");
        assertThat(call.commitToReply()).isTrue();
    }

    @Test
    void theGapsOfTwoChecksBecomeOne() {
        String job = startJob(true);
        BiConsumer<Supervisor.Output, CallContext> flood = (output, call) -> {
            output.stdout(UTF_8.encode("head"));
            output.gap(false, 100);
            output.stdout(UTF_8.encode("tail"));
        };
        supervisorSends((output, call) -> {
            call.cancel();
            flood.accept(output, call);
        });
        assertRefused(ErrorCode.CANCELLED, () -> check(job, new CallContext()));
        supervisorSends(flood);
        JobReport report = check(job, new CallContext());

        assertThat(report.stdout()).isEqualTo("head\n[... 208 bytes omitted ...]\ntail");
        assertThat(report.stdoutTruncated()).isTrue();
    }

    @Test
    void outputFromBetweenCellsOutlastsACancelledCell() {
        supervisorSends((output, call) -> {
            output.betweenCells(false, 0, UTF_8.encode("early "));
            call.cancel();
        });
        assertRefused(ErrorCode.CANCELLED, this::cell);
        supervisorSends((output, call) -> {});
        assertThat(rig.run(id, new CallContext()).stdout()).isEmpty();

        assertThat(cell().stdout()).isEqualTo("early ");
        assertThat(cell().stdout()).isEmpty();
    }

    private RunResult cell() {
        return rig.service.runCell(id, Language.JAVASCRIPT, "code", SandboxRig.OPTIONS, new CallContext());
    }
}
