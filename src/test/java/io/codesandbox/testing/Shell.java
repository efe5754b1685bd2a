package io.codesandbox.testing;

import java.nio.file.Path;
import java.util.Map;

/** Runs a script on the host, where git has an author and none of the user's settings. */
public final class Shell {
    private Shell() {}

    public static String in(Path folder, String script) {
        ProcessBuilder shell = new ProcessBuilder("bash", "-ec", script).directory(folder.toFile());
        shell.environment()
                .putAll(Map.of(
                        "LC_ALL", "C.UTF-8",
                        "GIT_CONFIG_GLOBAL", "/dev/null",
                        "GIT_CONFIG_COUNT", "1",
                        "GIT_CONFIG_KEY_0", "protocol.file.allow",
                        "GIT_CONFIG_VALUE_0", "always",
                        "GIT_AUTHOR_NAME", "test",
                        "GIT_AUTHOR_EMAIL", "test@example.invalid",
                        "GIT_COMMITTER_NAME", "test",
                        "GIT_COMMITTER_EMAIL", "test@example.invalid"));
        return Command.run(shell).succeeded();
    }
}
