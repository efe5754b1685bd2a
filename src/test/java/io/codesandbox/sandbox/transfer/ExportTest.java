package io.codesandbox.sandbox.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.project.FreshFiles;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class ExportTest {
    @TempDir
    Path top;

    @Test
    void onlyBytesThatTheSessionHasNotSeenAreKeptBeside() throws IOException {
        TransferRig rig = new TransferRig(top, "lenient=false");
        rig.onHost("printf theirs > report; printf older > report.previous; printf same > alike");
        rig.write("report", "first");
        rig.write("alike", "same");
        assertThat(rig.export(true, ".").files())
                .containsExactly(
                        new WrittenFile("alike", WriteStatus.OVERWRITTEN),
                        new WrittenFile("report", WriteStatus.OVERWRITTEN, "report.previous-2"));
        rig.write("report", "second");
        assertThat(rig.export(true, "report").files().get(0).previous()).isNull();
        rig.onHost("printf edited > report");
        assertThat(rig.export(true, "report").hint()).contains(".previous");
        assertThat(rig.onHost("grep . *"))
                .isEqualTo(
                        "alike:same\nreport:second\nreport.previous:older\nreport.previous-2:theirs\nreport.previous-3:edited\n");
    }

    @Test
    void aNameOfTheGreatestLengthIsKeptToo() throws IOException {
        TransferRig rig = new TransferRig(top);
        String name = "n".repeat(255);
        rig.onHost("printf theirs > " + name);
        rig.write(name, "ours");
        assertThat(rig.project.resolve(rig.export(true, name).files().get(0).previous()))
                .hasContent("theirs");
    }

    @Test
    void aFileThatAppearsAtTheLastMomentIsNotReplaced() throws IOException {
        Path target = Files.writeString(top.resolve("target"), "theirs");
        assertThat(FreshFiles.linkIfFree(Files.writeString(top.resolve("staged"), "ours"), target))
                .isFalse();
        assertThat(target).hasContent("theirs");
    }

    @Test
    void anExportOntoTheSourceNamesWhatTheSandboxDeleted() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost("mkdir src; touch src/old src/both src/kept other");
        rig.importAll();
        rig.sandbox().keySet().retainAll(List.of("src/kept"));
        rig.onHost("rm src/both");

        assertThat(rig.export(true, "src").skipped())
                .singleElement()
                .matches(skipped ->
                        skipped.path().equals("src/old") && skipped.reason().contains("deleted"));
        assertThat(rig.project.resolve("src/old")).exists();
    }

    @Test
    void aDatabasesLogIsNamedAndNeverLandsBesideAnotherDatabase() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.write("s.db", "ours");
        rig.write("s.db-wal", "rows");
        assertThat(rig.export(false, "s.db").hint()).contains("s.db-wal");
        rig.onHost("echo theirs > s.db");
        assertThat(rig.export(false, ".").skipped())
                .extracting(TransferReport.Skipped::path)
                .containsExactly("s.db-wal");
        assertThat(rig.onHost("ls")).isEqualTo("s.db\n");
    }

    @Test
    void aNewFolderArrivesWholeBesideOneThatExistsAndItsFilesAreRemembered() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost("mkdir out; printf theirs > out/old");
        List.of("out/new/a", "out/new/deep/b", "out/new/z", "out/newer/c", "out/old", "out/plain")
                .forEach(path -> rig.write(path, path));
        assertThat(rig.export(false, "out").fileCount()).isEqualTo(5);
        assertThat(rig.onHost("grep -r . . | sort")).isEqualTo("""
                    ./out/new/a:out/new/a
                    ./out/new/deep/b:out/new/deep/b
                    ./out/new/z:out/new/z
                    ./out/newer/c:out/newer/c
                    ./out/old:theirs
                    ./out/plain:out/plain
                    """);

        rig.onHost("echo edited > out/new/a");
        assertThat(rig.export(true, "out/new/a").files())
                .containsExactly(new WrittenFile("out/new/a", WriteStatus.CONFLICT));
    }

    @Test
    void aFolderThatTheUserHasDeletedDoesNotComeBackWithANewFileInIt() throws IOException {
        TransferRig rig = new TransferRig(top);
        rig.onHost("mkdir src; echo theirs > src/imported");
        rig.importAll();
        rig.onHost("rm -r src");
        rig.write("src/added", "ours");
        rig.export(true, "src");
        assertThat(rig.onHost("ls src")).isEqualTo("added\n");
    }

    /** The two names stand for a pair that the user's file system takes for one. */
    @Test
    void aNameThatTheDiskRefusesAmongManyCostsOnlyItsOwnFile() throws IOException {
        TransferRig rig = new TransferRig(top);
        IntStream.range(0, 1000).forEach(number -> rig.write("new/n" + number, number + "\n"));
        rig.write("new/a", "file");
        rig.write("new/a/b", "below");

        var result = rig.export(false, "new");

        assertThat(result.fileCount()).isEqualTo(1001);
        assertThat(result.skipped()).extracting(TransferReport.Skipped::path).containsExactly("new/a/b");
        assertThat(rig.onHost("cat new/n* | sort -n | diff - <(seq 0 999) && cat new/a; ls -A"))
                .isEqualToIgnoringWhitespace("file new");
    }

    @Test
    void everyFileOfALargeExportIsRemembered() throws IOException {
        TransferRig rig = new TransferRig(top, "max-workspace-entries=20000");
        IntStream.rangeClosed(10_000, 20_100).forEach(number -> rig.write("f" + number, ""));
        rig.export(true, ".");
        rig.onHost("echo edited | tee f10000 > f20100");

        assertThat(rig.export(true, "f10000", "f20100").files())
                .extracting(WrittenFile::status)
                .containsExactly(WriteStatus.CONFLICT, WriteStatus.CONFLICT);
    }
}
