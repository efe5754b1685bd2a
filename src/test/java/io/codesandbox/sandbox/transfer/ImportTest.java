package io.codesandbox.sandbox.transfer;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.MemoryBudget;
import io.codesandbox.model.SandboxException;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class ImportTest {
    @TempDir
    Path top;

    @Test
    void aListedNameArrivesOnlyIfGitTracksItAsASampleOrAFixture() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost("""
        mkdir -p tests/.ssh testdata; touch .env.example secrets.sample.yaml tests/ca.pem tests/.ssh/id_rsa testdata/a.key prod.key api.example.com.key
        git init -q; git add .; touch .env.sample tests/real.pem tests/.ssh/id_dsa""");
        rig.importAll(".git");
        assertThat(rig.sandbox())
                .containsOnlyKeys(
                        ".env.example", "secrets.sample.yaml", "tests/ca.pem", "tests/.ssh/id_rsa", "testdata/a.key");
    }

    @Test
    void aGitFolderUnderAnotherNameIsWithheldUnlessItIsATrackedFixture() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost(
                "git init -q; git init -q --bare tests/r; touch tests/r/objects/x; git add tests/r/objects; cp -r .git .git.bak; git init -q --bare mirror");
        rig.importAll(".git");
        rig.importFiles(new CallContext(), List.of(".git.bak/objects", "mirror/config"));
        assertThat(rig.sandbox()).containsOnlyKeys("tests/r/objects/x");
    }

    @Test
    void aRefusalForSizeNamesTheLargestFolders() throws IOException {
        TransferRig rig = new TransferRig(top, "workspace-size=8MB");
        rig.onHost(
                "mkdir -p web/node_modules data out; truncate -s 3000000 web/node_modules/{a,b} data/{a,b,c} out/{a,b,c,d}; touch web/a.js");
        assertThat(assertRefused(ErrorCode.WORKSPACE_LIMIT_EXCEEDED, () -> rig.importAll("out")))
                .hasMessageEndingWith("The largest: data/ (9 MB, 4 entries), web/node_modules/ (6 MB, 3 entries).");
    }

    @Test
    void aRefusalForSizeKeepsItsSetting() throws IOException {
        TransferRig rig = new TransferRig(top, "max-workspace-entries=10");
        rig.onHost("seq 11 | xargs touch");
        assertThat(assertRefused(ErrorCode.WORKSPACE_LIMIT_EXCEEDED, rig::importAll)
                        .limit())
                .contains(new SandboxException.Limit("max-workspace-entries", "10"));
    }

    @Test
    void aWaitForMemoryThatFailsHalfwayFailsTheImport() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost("mkdir many; cd many; seq 5100 | xargs touch");
        MemoryBudget memory = new MemoryBudget(20L * Sizes.MIB, Duration.ofMillis(10));
        new CallContext(memory).reserveMemory(Sizes.MIB);

        assertRefused(ErrorCode.SESSION_LIMIT_EXCEEDED, () -> rig.importFiles(new CallContext(memory), List.of(".")));
        assertThat(rig.sandbox()).isEmpty();
    }

    @Test
    void manyPortionsArriveAsOneBatchAndAreReportedInNameOrder() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost(
                "mkdir -p b/sub; head -c 200000 /dev/zero > a.bin; for n in $(seq 3000); do echo $n > b/$n; done; echo s > b/sub/s");
        rig.write("b/2999", "mine");

        var result = rig.importFiles(new CallContext(), false, List.of("b/sub", ".", "b/1"));

        assertThat(result.fileCount()).isEqualTo(3001);
        assertThat(result.considered()).isEqualTo(3002);
        assertThat(result.files()).extracting(WrittenFile::path).startsWith("b/2999", "a.bin", "b/1", "b/10");
        assertThat(rig.inSandbox("diff -rq . " + rig.project + " | cut -d' ' -f2; cat b/2999"))
                .isEqualToIgnoringWhitespace("./b/2999 mine");
    }

    @Test
    void anImportThatIsRefusedLateLeavesNothingAndHasSentLittle() throws IOException {
        TransferRig rig = new TransferRig(top, "workspace-size=64MB");
        rig.onHost("mkdir a; cd a; seq 100 | xargs truncate -s 100000; truncate -s 40M ../b ../c");

        assertRefused(ErrorCode.WORKSPACE_LIMIT_EXCEEDED, rig::importAll);

        assertThat(rig.sandbox()).isEmpty();
        assertThat(rig.store().staged).isEmpty();
        assertThat(rig.store().everStaged).hasSizeBetween(1, 83).allMatch(path -> path.startsWith("a/"));
    }

    @ParameterizedTest
    @ValueSource(ints = {299, 300})
    void theEntryLimitCountsWhatWasThereAndEveryPortion(int present) throws IOException {
        TransferRig rig = new TransferRig(top, "max-workspace-entries=1000");
        rig.onHost("mkdir a; cd a; seq 700 | xargs touch");
        IntStream.range(0, present).forEach(n -> rig.write("old" + n, ""));

        if (present + 701 > 1000) {
            assertRefused(ErrorCode.WORKSPACE_LIMIT_EXCEEDED, rig::importAll);
            assertThat(rig.sandbox()).hasSize(present);
        } else {
            assertThat(rig.importAll().fileCount()).isEqualTo(700);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "rm d/a, INVALID_REQUEST",
        "ln -sf ../other/a d/a, INVALID_REQUEST",
        "rm -r d; ln -s other d, UNSAFE_FILE_TYPE"
    })
    void aSmallFileThatIsGoneOrRedirectedBeforeItIsReadRefusesTheImport(String change, ErrorCode code)
            throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost("mkdir d other; echo 1 > d/a; echo 2 > other/a");
        assertRefused(code, () -> rig.importAround("d/a", change));
        assertThat(rig.sandbox()).isEmpty();
    }

    @Test
    void aSmallFileThatIsRewrittenBeforeItIsReadArrivesWhole() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost("echo 1 > a");
        rig.importAround("a", "echo longer > a");
        assertThat(rig.inSandbox("cat a")).isEqualToIgnoringWhitespace("longer");
    }

    @Test
    void aDatabaseWithoutItsLogGetsAHint() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost("echo 1 > s.db; echo 1 > s.db-wal");
        assertThat(rig.importFiles(new CallContext(), List.of("s.db")).hint()).contains("s.db-wal");
        assertThat(rig.importAll().hint()).isNull();
    }
}
