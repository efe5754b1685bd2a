package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.EngineUnderTest;
import io.codesandbox.testing.Server;

/** What the toolbox must do on every engine. */
final class ToolboxContract {
    private ToolboxContract() {}

    static void assertHolds(EngineUnderTest engine) {
        assertThat(Command.run(engine.launcher("doctor", "toolbox")).succeeded())
                .contains("Profile toolbox-offline", "interpreter: Python 3.13", "interpreter: v22", " 0 failed")
                .doesNotContain("Profile python-offline");
        // The test cluster's node has little memory to reserve.
        try (Server server = new Server(
                        engine,
                        "--spring.profiles.active=agent",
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
        }
    }
}
