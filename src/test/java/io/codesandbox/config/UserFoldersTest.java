package io.codesandbox.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UserFoldersTest {
    @TempDir
    Path home;

    private UserFolders user(boolean windows, Map<String, ?> more) {
        Map<String, String> variables = new HashMap<>(Map.of(windows ? "USERPROFILE" : "HOME", home.toString()));
        more.forEach((name, value) -> variables.put(name, value.toString()));
        return new UserFolders(variables, windows);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "checkout/config"})
    void emptyAndRelativeVariablesGiveWayToTheHomeFolder(String value) {
        UserFolders user = user(
                false,
                Map.of("XDG_CONFIG_HOME", value, "XDG_STATE_HOME", value, "PATH", value + File.pathSeparator + home));
        assertThat(user.config()).isEqualTo(home.resolve(".config/code-sandbox-mcp"));
        assertThat(user.state()).isEqualTo(home.resolve(".local/state/code-sandbox-mcp"));
        assertThat(user.searchPath()).containsExactly(home);
    }

    @ParameterizedTest
    @CsvSource({"false,XDG_CONFIG_HOME,XDG_STATE_HOME", "true,APPDATA,LOCALAPPDATA"})
    void thePlatformsVariablesAreFollowed(boolean windows, String config, String state) {
        UserFolders user = user(windows, Map.of(config, home.resolve("c"), state, home.resolve("s")));
        assertThat(user.config()).isEqualTo(home.resolve("c/code-sandbox-mcp"));
        assertThat(user.state()).isEqualTo(home.resolve("s/code-sandbox-mcp"));
    }

    @Test
    void windowsFallsBackToTheUsualAppDataFolders() {
        UserFolders user = user(true, Map.of());
        assertThat(user.config()).isEqualTo(home.resolve("AppData/Roaming/code-sandbox-mcp"));
        assertThat(user.state()).isEqualTo(home.resolve("AppData/Local/code-sandbox-mcp"));
    }

    @Test
    void aTildeInASettingIsTheHomeFolder() {
        assertThat(user(false, Map.of()).absolute("audit-log", "~/a.jsonl")).isEqualTo(home.resolve("a.jsonl"));
    }

    @Test
    void aRelativeHomeIsIgnored() {
        assertThat(user(false, Map.of("HOME", "checkout")).config()).isAbsolute();
    }
}
