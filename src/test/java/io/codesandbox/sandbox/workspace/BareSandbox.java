package io.codesandbox.sandbox.workspace;

import io.codesandbox.config.Policies;
import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SandboxProperties;
import io.codesandbox.config.SettingsFixture;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorClient;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;

/** The JavaScript image's supervisor under {@code docker run}, for tests of file work that no tool can arrange. */
final class BareSandbox implements AutoCloseable {
    private final String name = "code-sandbox-test-" + UUID.randomUUID();
    private final Supervisor supervisor;
    private final Workspace workspace;

    BareSandbox(String runtime, int workspaceMib) throws IOException {
        TestEngine.DOCKER.setUp();
        TestEngine.require(
                TestEngine.DOCKER.cli("info", "--format", "{{json .Runtimes}}").contains('"' + runtime + '"'),
                "Docker's " + runtime + " runtime");
        String options =
                "run -i --rm --network none --read-only --cap-drop all --user 65532:65532 --memory 512m --log-driver none"
                        + " --name %s --runtime %s --tmpfs /workspace:uid=65532,gid=65532,mode=0700,size=%dm --tmpfs /tmp --entrypoint /.sandbox/supervisor %s 300";
        Process docker = new ProcessBuilder(("docker "
                                + options.formatted(name, runtime, workspaceMib, BuiltInImage.JAVASCRIPT.reference()))
                        .split(" ", -1))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        supervisor = SupervisorClient.connector(Duration.ofSeconds(60), new Supervisor.Policy(true, true))
                .connect(docker.getInputStream(), docker.getOutputStream(), docker.getOutputStream());
        SandboxProperties settings = SettingsFixture.of("workspace-size=" + workspaceMib + "MB");
        SandboxProfile profile = new SandboxProfiles(settings, "", "").named(null);
        workspace = new Workspace(
                new Sandbox(
                        name,
                        profile,
                        supervisor,
                        Map.of(),
                        Policies.of(settings).output(),
                        Instant.MAX),
                FileLimits.of(settings));
    }

    Workspace workspace() {
        return workspace;
    }

    /** Runs a script beside the supervisor, as its user, and returns what it printed. */
    String js(String source) {
        return TestEngine.DOCKER.cli(
                "exec",
                "-w",
                "/workspace",
                name,
                "/usr/local/bin/node",
                "-e",
                "const crypto = require('node:crypto');" + source);
    }

    /** The same, but it is left running, as a background job is. */
    void startJs(String source) {
        TestEngine.DOCKER.cli("exec", "-d", "-w", "/workspace", name, "/usr/local/bin/node", "-e", source);
    }

    void disconnect() {
        supervisor.close();
    }

    @Override
    public void close() {
        disconnect();
        Command.run("docker", "rm", "-f", name);
    }
}
