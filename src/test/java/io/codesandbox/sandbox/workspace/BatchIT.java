package io.codesandbox.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.FileResults.WriteStatus;
import io.codesandbox.sandbox.workspace.FileResults.WrittenFile;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A batch is all or none, whether its new files are written in place or staged out of a program's way. */
class BatchIT {
    private static final String TREE =
            "console.log(fs.readdirSync('.', {recursive: true}).sort().join(), fs.readFileSync('old/a', 'utf8'))";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBatchThatDoesNotFitLeavesNothingAndOneThatFitsIsWhole(boolean programRuns) throws IOException {
        try (BareSandbox sandbox = new BareSandbox("runc", 2)) {
            sandbox.js("fs.mkdirSync('old'); fs.writeFileSync('old/a', 'before')");
            if (programRuns) {
                sandbox.startJs("setInterval(() => {}, 1000)");
            }
            List<Upload> batch = new ArrayList<>(List.of(
                    Upload.link(path("new/links/l"), "../a"),
                    file("new/a", 1),
                    file("new/deep/b", 1),
                    Upload.folder(path("new/empty")),
                    file("old/a", 1),
                    file("old/b", 1),
                    file("other/large", 3 * Sizes.MIB)));
            assertThat(write(sandbox, batch)).isEqualTo(WorkspaceFiles.Outcome.NO_ROOM);
            assertThat(sandbox.js(TREE)).isEqualTo("old,old/a before\n");

            batch.remove(batch.size() - 1);
            assertThat(write(sandbox, batch)).isEqualTo(WorkspaceFiles.Outcome.DONE);
            assertThat(sandbox.js(TREE))
                    .isEqualTo("new,new/a,new/deep,new/deep/b,new/empty,new/links,new/links/l,old,old/a,old/b x\n");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void portionsThatAreNotCommittedLeaveNothingAndCountAsOneBatch(boolean programRuns) throws IOException {
        try (BareSandbox sandbox = new BareSandbox("runc", 2)) {
            sandbox.js("fs.mkdirSync('old'); fs.writeFileSync('old/a', 'before')");
            if (programRuns) {
                sandbox.startJs("setInterval(() => {}, 1000)");
            }
            for (boolean commits : new boolean[] {false, true}) {
                sandbox.workspace().inBatch(true, (path, refusal) -> fail(refusal), batch -> {
                    assertThat(batch.stage(List.of(file("new/a", 1), file("old/c/d", 1)), false))
                            .extracting(WrittenFile::status)
                            .containsExactly(WriteStatus.WRITTEN, WriteStatus.WRITTEN);
                    assertThat(batch.stage(List.of(file("new/b", 1), file("old/a", 2), file("old/c/e", 1)), true))
                            .extracting(WrittenFile::status)
                            .containsExactly(WriteStatus.WRITTEN, WriteStatus.OVERWRITTEN, WriteStatus.WRITTEN);
                    if (commits) {
                        batch.commit();
                    }
                });
                assertThat(sandbox.js(TREE))
                        .isEqualTo(
                                commits
                                        ? "new,new/a,new/b,old,old/a,old/c,old/c/d,old/c/e xx\n"
                                        : "old,old/a before\n");
            }
        }
    }

    private static WorkspaceFiles.Outcome write(BareSandbox sandbox, List<Upload> batch) {
        sandbox.workspace().files().stage(batch);
        return sandbox.workspace().files().commit(true);
    }

    private static WorkspacePath path(String text) {
        return WorkspacePath.of(text, "path");
    }

    private static Upload file(String path, int size) {
        return Upload.file(path(path), WorkspaceFiles.Staged.FILE, sink -> sink.accept(UTF_8.encode("x".repeat(size))));
    }
}
