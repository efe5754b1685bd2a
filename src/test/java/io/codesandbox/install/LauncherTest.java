package io.codesandbox.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LauncherTest {
    private static Path executable(Path file, String script) throws IOException {
        return Files.setPosixFilePermissions(
                Files.writeString(file, script), PosixFilePermissions.fromString("rwx------"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "with  spaces", "it's \"quoted\"", "$HOME `true` * ; \\"})
    @DisabledOnOs(OS.WINDOWS)
    void thePosixScriptPassesEveryWordOnUnchanged(String name, @TempDir Path root) throws Exception {
        Path folder = Files.createDirectory(root.resolve(name));
        Path java = executable(folder.resolve("java"), "#!/bin/sh\nprintf '%s\\n' \"$@\"\nexit 7\n");
        Path archive = folder.resolve("server.jsa");
        Path jar = folder.resolve("server.jar");
        Path launcher = executable(folder.resolve("launcher"), Launcher.script(java, archive, jar, false));
        Process process = new ProcessBuilder(launcher.toString(), "a b", "", "*")
                .redirectErrorStream(true)
                .start();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)
                        .lines()
                        .toList())
                .containsSequence(Launcher.JVM_FLAGS)
                .endsWith(
                        (Runtime.version().feature() >= 25 ? "-XX:AOTCache=" : "-XX:SharedArchiveFile=") + archive,
                        "-jar",
                        jar.toString(),
                        "a b",
                        "",
                        "*");
        assertThat(process.waitFor()).isEqualTo(7);
    }

    @Test
    void theWindowsScriptIsSilentAndQuotesItsWords() {
        assertThat(Launcher.script(Path.of("my java"), Path.of("a.jsa"), Path.of("100% & more.jar"), true))
                .startsWith("@echo off\r\n")
                .contains("\r\n\"my java\" ")
                .endsWith(" \"-jar\" \"100%% & more.jar\" %*\r\n");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void onlyTheOptionsMeantForThisServerReachItsJava(@TempDir Path folder) throws IOException {
        Path java = executable(
                folder.resolve("java"), "#!/bin/sh\nenv | grep -E '^(JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS' || true\n");
        ProcessBuilder launcher =
                new ProcessBuilder(executable(folder.resolve("launcher"), Launcher.script(java, folder, folder, false))
                        .toString());
        Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                .forEach(name -> launcher.environment().put(name, "-XX:+UseG1GC"));

        assertThat(Command.run(launcher).succeeded()).isEmpty();
        launcher.environment().put("CODE_SANDBOX_JAVA_OPTIONS", "-Xmx2g -Xss2m");
        assertThat(Command.run(launcher).succeeded()).isEqualTo("_JAVA_OPTIONS=-Xmx2g -Xss2m\n");
    }
}
