package io.codesandbox.supervisor;

import static io.codesandbox.model.Background.inBackground;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.Background;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.SupervisorException.Fault;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SupervisorClientTest {
    private static final String HELLO = "01 00000005";
    private static final String CONFINEMENT = " 0000000020000000 0000000000000000 00000000000003e8 7fffffffffffffff 43";
    private static final String ZERO = " 0000000000000000";
    private static final String TWO = " 0000000000000002";
    private static final WorkspacePath PATH = WorkspacePath.of("a", "path");
    private static final Supervisor.Program PROGRAM = new Supervisor.Program(
            Supervisor.Mode.CELL,
            List.of("n"),
            Map.of("A", "b"),
            "c",
            "i",
            Duration.ofSeconds(1),
            4,
            Supervisor.Placement.inSlot(1));

    private final List<String> printed = new CopyOnWriteArrayList<>();
    private final Supervisor.Output output = new Supervisor.Output() {

        @Override
        public void stdout(ByteBuffer bytes) {
            printed.add("out " + UTF_8.decode(bytes));
        }

        @Override
        public void stderr(ByteBuffer bytes) {
            printed.add("err " + UTF_8.decode(bytes));
        }

        @Override
        public void pictures(ByteBuffer bytes) {
            printed.add("picture " + UTF_8.decode(bytes));
        }
    };
    private ScriptedPeer peer;

    @BeforeEach
    void openPeer() throws IOException {
        peer = new ScriptedPeer();
    }

    @AfterEach
    void closePeer() throws IOException {
        peer.close();
    }

    private Supervisor connected(String... replies) throws IOException {
        return peer.says(HELLO + CONFINEMENT).says(replies).connect(Background.HANG);
    }

    private void assertBreaks(Fault fault, ThrowingCallable work) {
        assertThatThrownBy(work)
                .isInstanceOfSatisfying(
                        SupervisorException.class, e -> assertThat(e.fault()).isEqualTo(fault));
        assertThat(peer.isDisconnected()).isTrue();
    }

    @Test
    void theHandshakeBringsTheLimitsAndSafeguards() throws IOException {
        assertThat(connected().confinement())
                .isEqualTo(new Confinement(
                        512 << 20,
                        0,
                        1000,
                        Confinement.NO_LIMIT,
                        Set.of(
                                Confinement.Safeguard.UNPRIVILEGED,
                                Confinement.Safeguard.NO_NEW_PRIVILEGES,
                                Confinement.Safeguard.SIGNALS)));
    }

    @Test
    void aRunSendsItsProgramAndRelaysItsOutput() throws IOException {
        Supervisor.Exit exit = connected(
                        "03 6869", "04 6e6f", "05 70", "01 00 03 01 00 00000009" + TWO + TWO + " 00 00")
                .run(PROGRAM, output, new CallContext());
        assertThat(peer.heard())
                .isEqualTo(
                        ScriptedPeer.framed(HELLO + " 00")
                                + ScriptedPeer.framed("0c 00 69")
                                + ScriptedPeer.framed("0c 01 63")
                                + ScriptedPeer.framed(
                                        "0a 00000001 02 000003e8 00000004 00000001 00000001 6e00 00000001 00000003 413d6200 01 0000000000 0000000000"));
        assertThat(printed).containsExactly("out hi", "err no", "picture p");
        assertThat(exit)
                .isEqualTo(new Supervisor.Exit(
                        Supervisor.Ending.EXITED, 3, true, Supervisor.Interpreter.NONE, 9, 2, 2, Set.of(), Set.of()));
    }

    @Test
    void aSourceThatFailsLeavesTheStreamInStepForDroppingItsBatch() throws IOException {
        Supervisor supervisor = connected("01 01", "01 00000000 00000000");
        WorkspaceFiles.Upload failing = WorkspaceFiles.Upload.file(PATH, WorkspaceFiles.Staged.FILE, sink -> {
            throw CallContext.cancellation();
        });
        assertThatThrownBy(() -> supervisor.files().stage(List.of(failing))).isInstanceOf(SandboxException.class);
        supervisor.files().commit(false);
        assertThat(peer.heard()).endsWith(ScriptedPeer.framed("07 00"));
        assertThat(supervisor.files().scan().entries()).isZero();
    }

    @Test
    void aCancelNamesItsRun() throws IOException {
        Supervisor supervisor = connected();
        CallContext call = new CallContext();
        call.cancel();
        var run = inBackground(() -> supervisor.run(PROGRAM, output, call));
        await().until(() -> peer.heard().endsWith(ScriptedPeer.framed("0b 00000001")));
        peer.says("01 04 89 01 00 00000000" + ZERO + ZERO + " 00 00");
        assertThat(run.join().ending()).isEqualTo(Supervisor.Ending.CANCELLED);
        assertThat(peer.isDisconnected()).isFalse();
    }

    @Test
    void aCancelAfterTheRunSendsNothing() throws IOException {
        CallContext call = new CallContext();
        connected("01 00 00 01 00 00000000" + ZERO + ZERO + " 00 00").run(PROGRAM, output, call);
        String before = peer.heard();
        call.cancel();
        await().during(Duration.ofMillis(200)).until(() -> peer.heard().equals(before));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "another version, 00000004 01 00000002",
        "no report of the limits, 00000004 01 00000005",
        "short, 00000002 01 0001",
        "overlong, 00000005 01 0000000100",
        "out of turn, 00000004 03 00000001",
        "unknown type, 00000004 7f 00000001",
        "oversized, 00100001 01",
        "negative size, ffffffff 01",
        "plain text, 48656c6c6f0a"
    })
    void aGarbledGreetingIsRefused(String what, String bytes) throws IOException {
        peer.saysRaw(bytes);
        assertBreaks(Fault.GARBLED, () -> peer.connect(Background.HANG));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0000", "00000008", "00000008 01 0000"})
    void anEndOfStreamAnywhereMeansTheSupervisorIsGone(String bytes) throws IOException {
        Supervisor supervisor = connected();
        peer.saysRaw(bytes).hangUp();
        assertBreaks(Fault.GONE, supervisor.files()::scan);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "00000004 01 00"})
    void silenceEndsAtTheDeadline(String bytes) throws IOException {
        peer.saysRaw(bytes);
        assertBreaks(Fault.SILENT, () -> peer.connect(Duration.ofMillis(50)));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "stdout past the cap, 03 616263; 03 6465",
        "stderr past the cap, 04 6162636465",
        "empty output, 03",
        "file data, 02 61",
        "output between cells twice, 07 00" + TWO + " 61; 07 00" + TWO + " 61",
        "no output between cells, 07 00" + TWO,
        "a gap in a cell, 06 00" + TWO,
        "unknown remark, 01 00 00 01 00 00000000" + ZERO + ZERO + " 00 04",
        "unknown ending, 01 07 00 01 00 00000000" + ZERO + ZERO + " 00 00",
        "unknown interpreter, 01 00 00 01 03 00000000" + ZERO + ZERO + " 00 00",
        "flag that is neither, 01 00 00 02 00 00000000" + ZERO + ZERO + " 00 00",
        "output counted but not sent, 01 00 00 01 00 00000000" + TWO + ZERO + " 00 00",
        "output sent but not counted, 04 61; 01 00 00 01 00 00000000" + ZERO + ZERO + " 00 00",
        "negative count, 01 00 00 01 00 00000000 ffffffffffffffff" + ZERO + " 00 00"
    })
    void aGarbledRunIsRefused(String what, String frames) throws IOException {
        Supervisor supervisor = connected(frames.split(";", -1));
        assertBreaks(Fault.GARBLED, () -> supervisor.run(PROGRAM, output, new CallContext()));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"too much, 02 616263", "too little, 02 61; 01 01 0000000000000002", "more after the end, 02 6162; 02 63"
    })
    void aReadMustBringExactlyWhatWasAskedFor(String what, String frames) throws IOException {
        Supervisor supervisor = connected(frames.split(";", -1));
        assertBreaks(Fault.GARBLED, () -> supervisor.files().read(PATH, 0, 2, output::stdout));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "past the limit, 02 01" + ZERO + " 00000001 6100; 02 01" + ZERO + " 00000001 6200",
        "name longer than its frame, 02 01" + ZERO + " 00000009 6100",
        "name without its end, 02 01" + ZERO + " 00000001 6161",
        "unknown kind, 02 04" + ZERO + " 00000001 6100"
    })
    void aGarbledListingIsRefused(String what, String frames) throws IOException {
        Supervisor supervisor = connected(frames.split(";", -1));
        assertBreaks(Fault.GARBLED, () -> supervisor.files().list(PATH, 0, 1, List.of()));
    }

    @Test
    void aNameThatIsNotUtf8IsListedWithReplacements() throws IOException {
        assertThat(connected("02 01" + TWO + " 00000002 61ff00", "01 01")
                        .files()
                        .list(PATH, 0, 1, List.of()))
                .isEqualTo(new WorkspaceFiles.Listing(
                        List.of(new WorkspaceFiles.Entry("a\uFFFD", WorkspaceFiles.Kind.FILE, 2)), true));
    }

    @Test
    void nothingIsBelievedAfterAGarbledReply() throws IOException {
        Supervisor supervisor = connected("01 00", "01 00000001 00000000");
        assertBreaks(Fault.GARBLED, supervisor.files()::scan);
        assertBreaks(Fault.GONE, supervisor.files()::scan);
    }

    @Test
    void closingWakesARun() throws IOException {
        Supervisor supervisor = connected("03 6869");
        var run = inBackground(() -> catchThrowable(() -> supervisor.run(PROGRAM, output, new CallContext())));
        await().until(() -> !printed.isEmpty());
        supervisor.close();
        assertBreaks(Fault.GONE, () -> {
            throw run.join();
        });
    }
}
