package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.EngineUnderTest;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.Shell;
import io.codesandbox.testing.TestEngine;
import java.nio.file.Path;

/** What the toolbox must do on every engine. */
final class ToolboxContract {
    private ToolboxContract() {}

    static void assertHolds(EngineUnderTest engine) {
        assertThat(Command.run(engine.launcher("doctor", "toolbox")).succeeded())
                .contains("Profile toolbox-offline", "interpreter: Python 3.13", "interpreter: v22", " 0 failed")
                .doesNotContain("Profile python-offline");
        // The test cluster's node has little memory to reserve.
        Path project = TestEngine.scratch();
        Shell.in(project, "seq 9 > a; echo 1 > old; git init -q; git add .; git commit -qm start");
        try (Server server = new Server(
                        engine,
                        "--spring.profiles.active=agent",
                        "--code-sandbox.import-dir=" + project,
                        "--code-sandbox.export-dir=" + TestEngine.scratch(),
                        "--code-sandbox.apply-changes=always",
                        "--code-sandbox.memory=1GB",
                        "--code-sandbox.workspace-size=64MB");
                Box box = server.open("toolbox-offline")) {
            Box.stdout(box.call(
                    "run_python_code", "code", "import pandas; pandas.DataFrame({'n': [20]}).to_json('a.json')"));
            assertThat(Box.stdout(box.call("run_js_code", "code", "require('./a.json').n[0] + 1")))
                    .isEqualTo("21\n");
            assertThat(Box.stdout(box.call("run_command", "command", """
        git init -q && git add a.json && git commit -qm first && git log --format=%an
        cp /usr/bin/echo /tmp && /tmp/echo executable"""))).isEqualTo("Sandbox\nexecutable\n");
            box.close();
            assertFollowsTheHost(new Box(server, "project", ""), project);
        }
    }

    private static void assertFollowsTheHost(Box box, Path project) {
        assertThat(Box.stdout(box.sh("sed -i s/1/box/ a; ln -s a link; git status --short")))
                .isEqualTo(" M a\n?? link\n");
        Shell.in(project, "sed -i s/9/host/ a; mkdir d; git mv old d/new; chmod +x d/new; git commit -qam next");
        assertThat(Box.stdout(
                        box.sh("grep '[a-z]' a; find * -type f -perm -100; git log --format=%s; git status --short")))
                .isEqualTo("box\nhost\nd/new\nnext\n M a\n?? link\n");
        assertThat(box.call("export_changes", "apply", true).get("applied").asBoolean())
                .isTrue();
        assertThat(Shell.in(project, "grep '[a-z]' link; git status --short")).isEqualTo("box\nhost\n M a\n?? link\n");
    }
}
