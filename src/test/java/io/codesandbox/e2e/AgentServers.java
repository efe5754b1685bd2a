package io.codesandbox.e2e;

import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Starts servers with the agent profile in a project's folder. */
final class AgentServers {
    private AgentServers() {}

    /** Its user always agrees, and its exports and state go to {@code home}. */
    static Server inProject(Path folder, Path home, String... flags) {
        ProcessBuilder launcher = launcher(
                folder,
                Stream.concat(
                        Stream.of("--code-sandbox.apply-changes=always", "--code-sandbox.export-dir=" + home),
                        Stream.of(flags)));
        launcher.environment().put("XDG_STATE_HOME", home.toString());
        return new Server(TestEngine.DOCKER, launcher);
    }

    /** With the profile's own pool, unless a flag changes it, in that project. */
    static Server asInstalled(Path folder, String... flags) {
        ProcessBuilder launcher = launcher(folder, Stream.of(flags));
        launcher.environment().remove("CODE_SANDBOX_POOL_SIZE");
        return new Server(TestEngine.DOCKER, launcher);
    }

    private static ProcessBuilder launcher(Path folder, Stream<String> flags) {
        String[] all = Stream.concat(Stream.of("--spring.profiles.active=agent"), flags)
                .toArray(String[]::new);
        return TestEngine.DOCKER.launcher(all).directory(folder.toFile());
    }
}
