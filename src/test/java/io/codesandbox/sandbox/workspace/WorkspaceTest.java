package io.codesandbox.sandbox.workspace;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SessionId;
import io.codesandbox.sandbox.SandboxRig;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkspaceTest {
    @TempDir
    Path folder;

    private SandboxRig rig;
    private SessionId id;

    @BeforeEach
    void openSession() {
        rig = new SandboxRig(folder, "max-workspace-entries=10", "max-file-size=1KB");
        id = rig.open();
    }

    private FileResults.Written write(String path, String content, boolean overwrite) {
        return rig.files(id, files -> files.write(List.of(NewFile.text(SandboxRig.path(path), content)), overwrite));
    }

    private FileResults.Read read(String path, int maxBytes) {
        return rig.files(id, files -> files.contents().text(SandboxRig.path(path), 0, maxBytes, Integer.MAX_VALUE));
    }

    private FileResults.Deleted delete(String... paths) {
        return rig.files(
                id, files -> files.delete(Stream.of(paths).map(SandboxRig::path).toList()));
    }

    @Test
    void foldersCountOnceTowardsTheEntryLimitAndDeletingMakesRoom() {
        rig.write(id, "a/b/1", "a/b/2", "a/c/1", "a/c/2");
        rig.write(id, "a/b/3");
        assertRefused(ErrorCode.WORKSPACE_LIMIT_EXCEEDED, () -> rig.write(id, "d/1"));
        rig.write(id, "tenth");
        assertRefused(ErrorCode.WORKSPACE_LIMIT_EXCEEDED, () -> rig.write(id, "eleventh"));
        write("tenth", "replacing adds no entry", true);
        delete("tenth");
        rig.write(id, "eleventh");
        assertThat(rig.list(id)).hasSize(10).contains("eleventh").isSorted();
    }

    @Test
    void aFileIsReplacedOnlyWhenAsked() {
        FileResults.Written kept = write("main.js", "new", false);
        assertThat(kept.files().get(0).status()).isEqualTo(FileResults.WriteStatus.EXISTS);
        assertThat(kept.hint()).contains("overwrite");
        assertThat(read("main.js", 100).content()).isEqualTo("text");
        assertThat(write("main.js", "new", true).files().get(0).status())
                .isEqualTo(FileResults.WriteStatus.OVERWRITTEN);
        assertThat(read("main.js", 100).content()).isEqualTo("new");
    }

    @ParameterizedTest
    @CsvSource({"good,INVALID_REQUEST", "good/below,INVALID_PATH", "main.js/below,INVALID_PATH"})
    void aBatchWithOneBadPathWritesNothing(String bad, ErrorCode code) {
        assertRefused(code, () -> rig.write(id, "good", bad));
        assertThat(rig.list(id)).containsExactly("main.js");
    }

    @Test
    void theFileLimitCountsBytes() {
        write("fits", "é".repeat(512), false);
        assertRefused(ErrorCode.FILE_TOO_LARGE, () -> write("over", "é".repeat(512) + "a", false));
        assertThat(rig.list(id)).containsExactly("fits", "main.js");
    }

    @Test
    void aFolderInABatchStopsEveryDeletion() {
        rig.write(id, "a/b");
        assertRefused(ErrorCode.INVALID_PATH, () -> delete("main.js", "a"));
        assertThat(delete("main.js", "absent"))
                .isEqualTo(new FileResults.Deleted(List.of("main.js"), List.of("absent")));
    }

    @Test
    void textIsCutBetweenCharactersAndBinaryIsRefused() {
        write("text", "a€b", false);
        FileResults.Read cut = read("text", 3);
        assertThat(cut.content()).isEqualTo("a");
        assertThat(cut.size()).isEqualTo(5);
        assertThat(cut.truncated()).isTrue();
        assertThat(read("text", 5).truncated()).isFalse();
        write("binary", "a\0b", false);
        assertRefused(ErrorCode.BINARY_FILE, () -> read("binary", 100));
        assertRefused(ErrorCode.FILE_NOT_FOUND, () -> read("absent", 100));
    }
}
