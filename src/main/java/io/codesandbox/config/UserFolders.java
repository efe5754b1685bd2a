package io.codesandbox.config;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where this user's files live. A relative variable is ignored, since it would point into the working directory. */
public record UserFolders(Map<String, String> variables, boolean windows) {
    private static final String PRODUCT = "code-sandbox-mcp";

    public static UserFolders current() {
        return new UserFolders(System.getenv(), File.separatorChar == '\\');
    }

    public Path home() {
        return variable(windows ? "USERPROFILE" : "HOME").orElseGet(() -> {
            // The JDK reports "?" for a user with no entry in the password file.
            Path home = Path.of(System.getProperty("user.home"));
            return home.isAbsolute() ? home : Path.of("/nonexistent").toAbsolutePath();
        });
    }

    public Path config() {
        return variable("XDG_CONFIG_HOME")
                .orElseGet(() -> windows ? appData("APPDATA", "Roaming") : home().resolve(".config"))
                .resolve(PRODUCT);
    }

    public Path state() {
        return variable("XDG_STATE_HOME")
                .orElseGet(() -> windows ? appData("LOCALAPPDATA", "Local") : home().resolve(".local/state"))
                .resolve(PRODUCT);
    }

    /** Where {@code setup} installs by default. */
    public Path prefix() {
        return windows ? appData("LOCALAPPDATA", "Local").resolve(PRODUCT) : home().resolve(".local");
    }

    /** The absolute path that a variable holds. */
    public Optional<Path> variable(String name) {
        return Optional.ofNullable(variables.get(name)).flatMap(UserFolders::parseAbsolute);
    }

    /** The absolute entries of PATH. */
    public List<Path> searchPath() {
        return Arrays.stream(variables.getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .flatMap(entry -> parseAbsolute(entry).stream())
                .toList();
    }

    /** A path from a setting. No shell sees a client's settings, so "~" is expanded here. */
    Path absolute(String key, String text) {
        return parseAbsolute(text.startsWith("~/") || text.startsWith("~\\") ? home() + text.substring(1) : text)
                .orElseThrow(() -> SettingException.about(key, "must be an absolute path, or start with ~/."));
    }

    /** The same, for a setting that an empty text turns off. */
    Optional<Path> optional(String key, String text) {
        return text.isEmpty() ? Optional.empty() : Optional.of(absolute(key, text));
    }

    private Path appData(String name, String usualFolder) {
        return variable(name).orElseGet(() -> home().resolve("AppData").resolve(usualFolder));
    }

    static Optional<Path> parseAbsolute(String text) {
        try {
            return Optional.of(Path.of(text)).filter(Path::isAbsolute);
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return "UserFolders"; // the variables may hold secrets
    }
}
