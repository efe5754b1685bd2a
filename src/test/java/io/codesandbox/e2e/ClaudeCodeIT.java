package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** From {@code setup --register} to a chart, through Claude Code with a scripted model and no account. */
class ClaudeCodeIT {
    private static RealClient.Installed installed;

    private final RealClient user = new RealClient(installed);

    @BeforeAll
    static void install() {
        TestEngine.require(RealClient.OFFLINE, "unshare --net, which keeps Claude Code from its maker's services,");
        installed = RealClient.install("claude-code", "@anthropic-ai/claude-code@2.1.358");
    }

    @Test
    void itRegistersRunsASessionAndLeavesNothingBehind() {
        Path programs = installed
                .folder()
                .resolve("node_modules/@anthropic-ai/claude-code-linux-"
                        + (System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x64"));
        Path claude = programs.resolve("claude");
        user.clientVariables.merge("PATH", programs + ":/usr/sbin:/sbin", (rest, added) -> added + ":" + rest);
        user.clientVariables.put("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        user.clientVariables.putAll(user.serverVariables);
        user.run(claude, "mcp", "add", "--scope", "user", "code-sandbox", "--", "/an/earlier/launcher")
                .succeeded();

        assertThat(user.run(
                                user.launcher,
                                "setup",
                                "toolbox",
                                "--register",
                                "--client=claude",
                                "--spring.profiles.active=agent")
                        .succeeded())
                .contains("Registering with claude", "Ready.")
                .doesNotContain("mcp add");
        assertThat(user.run(claude, "mcp", "list").succeeded())
                .contains(
                        user.home.resolve(".local/bin/code-sandbox-mcp") + " --spring.profiles.active=agent",
                        "Connected")
                .doesNotContain("earlier");

        int auditedBefore = user.audited().size();
        user.script(
                        "claude-code.test.mjs",
                        claude.toString(),
                        TestEngine.scratch().toString())
                .succeeded();

        assertThat(user.audited()).containsOnly("ok").hasSizeGreaterThanOrEqualTo(auditedBefore + 8);
        user.assertNoContainerIsLeft();
    }
}
