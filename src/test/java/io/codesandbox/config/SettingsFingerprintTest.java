package io.codesandbox.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFingerprintTest {
    @TempDir
    Path home;

    private final Properties properties = new Properties();

    /** Each entry is a flag, or a variable as NAME=value. */
    private Optional<String> of(String... entries) {
        Map<String, String> variables =
                new HashMap<>(Map.of("HOME", home.toString(), "XDG_CONFIG_HOME", home.toString()));
        Stream.of(entries)
                .filter(entry -> !entry.startsWith("--"))
                .forEach(entry -> variables.put(entry.split("=", 2)[0], entry.split("=", 2)[1]));
        return SettingsFingerprint.of(
                Stream.of(entries).filter(entry -> entry.startsWith("--")).toList(),
                new UserFolders(variables, false),
                properties);
    }

    private Optional<String> withFile(String name, String content) throws IOException {
        Files.writeString(
                Files.createDirectories(home.resolve("code-sandbox-mcp")).resolve(name), content);
        return of();
    }

    @Test
    void everySourceOfSettingsChangesIt() throws IOException {
        List<Optional<String>> seen = new ArrayList<>(List.of(
                of(),
                of("--code-sandbox.memory=1GB"),
                of("--code-sandbox.memory=2GB"),
                of("--spring.profiles.active=agent"),
                of("CODE_SANDBOX_MEMORY=1GB"),
                of("code-sandbox.memory=1GB"),
                of("SPRING_APPLICATION_JSON={}"),
                of("CONTAINER_IMAGE=mine"),
                of("CODE_SANDBOX_AUDIT_LOG=relative"),
                of("CODE_SANDBOX_AUDIT_LOG=" + home),
                of("HOME=" + home.resolve("other")),
                withFile("application.yaml", "a: 1"),
                withFile("application.yaml", "a: 2"),
                withFile("application-agent.yaml", ""),
                withFile("packages.txt", "shapely")));
        properties.setProperty("code-sandbox.memory", "1GB");
        seen.add(of());

        assertThat(seen).allMatch(Optional::isPresent).doesNotHaveDuplicates();
    }

    @Test
    void whatNoReplyDependsOnDoesNot() {
        assertThat(of("PWD=/a", "CODE_SANDBOX_AUDIT_LOG=" + home.resolve("a")))
                .isPresent()
                .isEqualTo(of("PWD=/b", "CODE_SANDBOX_AUDIT_LOG=" + home.resolve("b")));
    }

    @Test
    void thereIsNoneWhereSettingsCanComeFromElsewhere() throws IOException {
        assertThat(of("--code-sandbox.memory=${MINE}")).isEmpty();
        assertThat(of("SPRING_CONFIG_ADDITIONALLOCATION=/etc/x")).isEmpty();
        assertThat(of("LARGE=" + "x".repeat(40_000))).isEmpty();
        assertThat(withFile("application.yaml", "code-sandbox.memory: ${MINE}")).isEmpty();
    }
}
