package io.codesandbox.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every file request beside programs that change the workspace as fast as they can. */
class ChurnIT {
    private static final String LOOP = """
        const attempt = work => { try { work() } catch {} };
        while (!fs.existsSync('/tmp/stop')) for (const step of steps) attempt(step);""";
    /** The links lead to a folder that the supervisor could read and write, and to its own stdin. The job follows none. */
    private static final String SWAPS = """
        const steps = [
          () => fs.mkdirSync('d'), () => fs.writeFileSync('new', 'mine', {flag: 'wx'}), () => fs.renameSync('new', 'd/f'),
          () => fs.renameSync('d', 'away'), () => fs.symlinkSync('/tmp/outside', 'd'), () => fs.unlinkSync('d'),
          () => fs.renameSync('away', 'd'), () => fs.symlinkSync('/tmp/outside/f', 'new'), () => fs.renameSync('new', 'd/f'),
          () => fs.symlinkSync('/proc/self/fd/0', 'new'), () => fs.renameSync('new', 'd/f'),
          () => fs.writeFileSync('new', 'mine', {flag: 'wx', mode: 0}), () => fs.renameSync('new', 'd/f'),
          ...[0, 0o700].map(mode => () => fs.lstatSync('d').isDirectory() && fs.chmodSync('d', mode)),
          () => fs.rmSync('away', {recursive: true}), () => fs.rmSync('new'),
        ];""";

    private static final String SPOILS = """
        const deep = 'z/'.repeat(40), staged = () => fs.readdirSync('.').filter(name => name.startsWith('.staged'));
        const steps = [
          () => fs.mkdirSync(deep + 'y/y', {recursive: true}), () => fs.renameSync(deep + 'y', 'y'),
          () => staged().forEach(name => fs.unlinkSync(name)), () => fs.rmSync('y', {recursive: true}),
          () => fs.writeFileSync('filler', Buffer.alloc(2 << 20)), () => fs.truncateSync('filler', 0),
          () => staged().forEach(name => { fs.unlinkSync(name); fs.symlinkSync('/tmp/outside/f', name) }),
          () => fs.chmodSync('/workspace', 0), () => fs.chmodSync('/workspace', 0o700),
        ];""";
    private static final String OUTSIDE =
            "console.log(fs.readdirSync('/tmp/outside'), ...['', '/f'].map(name => fs.statSync('/tmp/outside' + name, {bigint: true}).ctimeNs))";
    private static final WorkspacePath FILE = WorkspacePath.of("d/f", "path");

    private final Set<String> seen = new TreeSet<>();

    @ParameterizedTest
    @ValueSource(strings = {"runc", "runsc"})
    void noRequestFollowsALinkOrEndsTheSupervisor(String runtime) throws IOException {
        try (BareSandbox box = new BareSandbox(runtime, 1)) {
            String before = box.js(
                    "fs.mkdirSync('/tmp/outside'); fs.writeFileSync('/tmp/outside/f', 'canary', {mode: 0o400}); fs.writeFileSync('/tmp/outside/canary', '');"
                            + OUTSIDE);
            box.startJs(SWAPS + LOOP);
            box.startJs(SPOILS + LOOP);
            int[] rounds = {0};
            await().pollInterval(Duration.ofMillis(1))
                    .pollInSameThread()
                    .atMost(Duration.ofMinutes(2))
                    .until(() -> {
                        round(box.workspace());
                        return seen.containsAll(Set.of("mine", "UNSAFE_FILE_TYPE", "INVALID_REQUEST"))
                                && ++rounds[0] == 100;
                    });
            assertThat(box.js("fs.writeFileSync('/tmp/stop', '');" + OUTSIDE)).isEqualTo(before);
        }
    }

    private void round(Workspace workspace) {
        attempt(() -> seen.add(workspace.contents().text(FILE, 0, 100, 1).content()));
        attempt(() -> workspace.write(
                List.of(NewFile.text(FILE, "mine"), NewFile.text(WorkspacePath.of("d/e/n", "path"), "mine")), true));
        attempt(() -> workspace.contents().edit(FILE, "mine", "mine", false, new CallContext()));
        attempt(() -> workspace.contents().offsetOfLine(WorkspacePath.of("filler", "path"), 2));
        attempt(() -> workspace.delete(List.of(FILE)));
        assertThat(workspace.list(PathRules.CANONICAL.orRoot(".", "path"), 10).toString())
                .doesNotContain("canary");
        assertThat(workspace.changedFiles().toString()).doesNotContain("canary");
        workspace.rescanFindsUnsafeFiles();
        workspace.files().pack(part -> assertThat(UTF_8.decode(part).toString()).doesNotContain("canary"));
        assertThat(seen).doesNotContain("canary");
    }

    private void attempt(Runnable request) {
        try {
            request.run();
        } catch (SandboxException refusal) {
            assertThat(refusal.code()).isNotEqualTo(ErrorCode.INTERNAL_ERROR);
            seen.add(refusal.code().name());
        }
    }
}
