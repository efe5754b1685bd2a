package io.codesandbox.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where the server is installed: a launcher in bin, and a folder for each build below share. */
record Prefix(Path folder, boolean windows) {
    private static final String RELEASES = "share/code-sandbox-mcp";
    private static final int MAX_LAUNCHER_BYTES = 64 * Sizes.KIB;
    private static final Pattern RELEASE = Pattern.compile("[0-9a-f]{16}");

    /** The prefix that this process runs from, if it does run from one. */
    static Optional<Path> ofThisProcess() {
        return Optional.ofNullable(ownJar().getParent())
                .map(Path::getParent)
                .filter(releases -> releases.endsWith(RELEASES))
                .map(Path::getParent)
                .map(Path::getParent);
    }

    static Path ownJar() {
        return Path.of(System.getProperty("java.class.path")).toAbsolutePath();
    }

    Path launcher() {
        return folder.resolve("bin").resolve(windows ? "code-sandbox-mcp.cmd" : "code-sandbox-mcp");
    }

    /** Other projects have a program of the same name. Ours is a script that names the releases' folder. */
    boolean hasOurLauncher() throws IOException {
        if (!Files.isRegularFile(launcher())) {
            return false;
        }
        try (InputStream script = Files.newInputStream(launcher())) {
            return new String(script.readNBytes(MAX_LAUNCHER_BYTES), UTF_8)
                    .replace('\\', '/')
                    .contains(RELEASES + "/");
        }
    }

    Path releasesFolder() {
        return folder.resolve(RELEASES);
    }

    /** Anything else in that folder is the user's. */
    List<Path> releases() throws IOException {
        if (!Files.isDirectory(releasesFolder())) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(releasesFolder())) {
            return entries.filter(entry ->
                            RELEASE.matcher(entry.getFileName().toString()).matches())
                    .sorted()
                    .toList();
        }
    }
}
