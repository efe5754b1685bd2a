package io.codesandbox.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.config.SettingsFixture;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class ProjectFolderTest {
    private static final SecretFiles SECRETS =
            new SecretFiles(SettingsFixture.of().secretFiles());

    @ParameterizedTest
    @CsvSource({
        "/,home folder",
        "/data,home folder",
        "/data/me,home folder",
        "/home/other,system",
        "/etc/nginx,system",
        "/usr,system",
        "/usr/lib/x,system",
        "/tmp,system",
        "/var,system",
        "/mnt/c/Users/me,system",
        "/mnt/c/Windows/System32,system",
        "/data/me/.ssh,secrets",
        "/data/me/.aws/sso,secrets",
        "/data/me/.config,secrets",
        "/data/me/.claude,secrets",
        "/data/me/.config/nvim,",
        "/data/me/app,",
        "/usr/src/app,",
        "/var/www/site,",
        "/tmp/x,",
        "/etcetera,",
        "/run/media/me/disk/app,",
        "/mnt/c/Users/me/app,"
    })
    void onlyAProjectIsImportedFrom(String folder, String objection) {
        Optional<String> found = ProjectFolder.objection(Path.of(folder), Path.of("/data/me"), SECRETS);
        if (objection == null) {
            assertThat(found).isEmpty();
        } else {
            assertThat(found.orElseThrow()).contains(objection);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ".env",
                "a/.ENV.local",
                ".Git/Config",
                ".git/modules/a/b/config",
                ".ssh/known_hosts",
                ".npmrc.",
                ".npmrc ",
                ".npmrc::$DATA",
                "a/server.KEY",
                "deploy/prod.env",
                ".cursor/mcp.json",
                "AuthKey_1.p8",
                "id_rsa",
                "secrets.yaml",
                "config/secrets.production.json",
                "gcp/my-service-account.json",
                "token.json",
                "kubeconfig",
                ".codex/auth.json",
                ".claude/settings.local.json",
                "mirror.git/config",
                ".git/worktrees/a/config.worktree"
            })
    void noSpellingGetsRoundTheSecrets(String path) {
        assertThat(SECRETS.covers(Path.of("/p", path))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "env",
                "src/config",
                ".git/HEAD",
                ".gitignore",
                "keys.py",
                "a.env.md",
                "secrets.py",
                "token.py",
                ".claude/commands/a.md"
            })
    void otherNamesAreNoSecrets(String path) {
        assertThat(SECRETS.covers(Path.of("/p", path))).isFalse();
    }
}
