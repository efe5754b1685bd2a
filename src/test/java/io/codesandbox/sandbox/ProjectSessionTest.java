package io.codesandbox.sandbox;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.environment.ProjectEnvironment;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.PreparedImage;
import io.codesandbox.model.SessionId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProjectSessionTest {
    private static final SessionId PROJECT = new SessionId("project");

    @TempDir
    Path top;

    private SandboxRig rig(String... settings) throws IOException {
        Path project = Files.createDirectories(top.resolve("project"));
        Files.writeString(project.resolve("a"), "1");
        return new SandboxRig(
                top,
                Stream.concat(Stream.of("import-dir=" + project), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static String hintOfNextCall(SandboxRig rig) {
        CallContext call = new CallContext();
        rig.service.withFiles(PROJECT, call, workspace -> true);
        return call.syncNotes().hint();
    }

    @Test
    void withoutCommandsTheNameMeansNothing() throws IOException {
        SandboxRig rig = rig();
        assertRefused(ErrorCode.INVALID_SESSION, () -> rig.list(PROJECT));
        assertThat(rig.engine.containers).isEmpty();
    }

    @Test
    void itIsMadeOnceAndStartsAfreshAfterItsEnd() throws IOException {
        SandboxRig rig = rig("commands=true");
        assertThat(rig.service.destroy(PROJECT, new CallContext())).isFalse();
        rig.write(PROJECT, "own");
        assertThat(rig.list(PROJECT)).containsExactly("a", "own");

        assertThat(rig.service.destroy(PROJECT, new CallContext())).isTrue();
        assertThat(hintOfNextCall(rig)).isEmpty();
        assertThat(rig.list(PROJECT)).containsExactly("a");

        rig.clock.advance(rig.settings.idleTimeout().toSeconds());
        assertThat(hintOfNextCall(rig)).contains("idle", "not exported");
        assertThat(hintOfNextCall(rig)).isEmpty();
        assertThat(rig.engine.containers).hasSize(1);
    }

    @Test
    void theCallThatMovesItToAnotherImageBringsTheHostsEditsToo() throws IOException {
        SandboxRig rig = rig("commands=true", "move-sessions=true");
        rig.write(PROJECT, "own");
        Files.delete(top.resolve("project/a"));
        Files.writeString(top.resolve("project/b"), "2");
        rig.environment =
                new ProjectEnvironment.State(Optional.of(new PreparedImage("prepared:1", Map.of())), Optional.empty());

        CallContext call = new CallContext();
        rig.service.withFiles(PROJECT, call, workspace -> true);

        assertThat(call.syncNotes().hint()).contains("has moved");
        assertThat(call.syncNotes().synced()).containsExactly("a", "b");
        assertThat(rig.list(PROJECT)).containsExactly("b", "own");
    }

    @Test
    void rulesThatCannotBeReadStopEachCallAndCostNoEdit() throws IOException {
        SandboxRig rig = rig("commands=true");
        rig.write(PROJECT, "own");
        Path rules = Files.write(top.resolve("project/.aiignore"), new byte[] {0});
        assertThat(assertRefused(ErrorCode.INVALID_REQUEST, () -> rig.list(PROJECT)))
                .hasMessageContaining(".aiignore");
        Files.delete(rules);
        assertThat(rig.list(PROJECT)).containsExactly("a", "own");
    }
}
