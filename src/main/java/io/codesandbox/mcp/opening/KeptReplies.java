package io.codesandbox.mcp.opening;

import static java.util.Objects.requireNonNull;

import io.codesandbox.config.SettingsFingerprint;
import io.codesandbox.config.UserFolders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The results that one set of settings gives, in a file beside the installed jar, so that they go with their build.
 * Each line is a name, a tab and a value. A folder line names a folder without which those settings are refused.
 */
public record KeptReplies(@Nullable Path file) {
    private static final String FOLDER = "folder";
    private static final String END = "end";
    private static final int MAX_FILES = 32;

    /** Keeps nothing for a jar that setup has not unpacked, or for settings with no fingerprint. */
    public static KeptReplies forThisStart(List<String> flags) {
        Path jar = Path.of(System.getProperty("java.class.path").split(File.pathSeparator, -1)[0])
                .toAbsolutePath();
        if (!jar.toFile().isFile() || !jar.resolveSibling("lib").toFile().isDirectory()) {
            return new KeptReplies(null);
        }
        Optional<String> settings = SettingsFingerprint.of(flags, UserFolders.current(), System.getProperties());
        return new KeptReplies(
                settings.isPresent() ? jar.resolveSibling("replies").resolve(settings.get()) : null);
    }

    /** The results by name; none if the file is missing, cut short or no longer true. */
    Map<String, String> read() {
        Map<String, String> results = new HashMap<>();
        for (String line : content().split("\n", -1)) {
            String[] parts = line.split("\t", 2);
            if (parts[0].equals(END)) {
                return results;
            } else if (parts.length < 2 || (parts[0].equals(FOLDER) && !new File(parts[1]).isDirectory())) {
                break;
            } else if (!parts[0].equals(FOLDER)) {
                results.put(parts[0], parts[1]);
            }
        }
        return Map.of();
    }

    /** Whether there is a place for them, and nothing usable in it. */
    public boolean isMissing() {
        return file != null && read().isEmpty();
    }

    private String content() {
        try {
            return file == null ? "" : Files.readString(file);
        } catch (IOException e) {
            return "";
        }
    }

    /**
     * Asks the running server, and keeps its answers. A failure only costs the next start its speed.
     *
     * @param server gives the result of a request as JSON, all in one conversation
     */
    public void keep(
            List<String> handshakeRevisions,
            String statelessRevision,
            UnaryOperator<String> server,
            List<Path> requiredFolders)
            throws IOException {
        if (file == null) {
            return;
        }
        StringBuilder text = new StringBuilder();
        requiredFolders.forEach(folder -> text.append(FOLDER + "\t" + folder + "\n"));
        OpeningRequest.allByReplyName(handshakeRevisions, statelessRevision)
                .forEach((name, request) -> text.append(name + "\t" + server.apply(request) + "\n"));
        Path folder = Files.createDirectories(requireNonNull(file.getParent()));
        Path draft = Files.writeString(
                folder.resolve("draft-" + ProcessHandle.current().pid()), text + END + "\n");
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        try (Stream<Path> all = Files.list(folder)) {
            Map<File, Long> ages =
                    all.map(Path::toFile).collect(Collectors.toMap(one -> one, one -> -one.lastModified()));
            ages.keySet().stream()
                    .sorted(Comparator.comparing(ages::get))
                    .skip(MAX_FILES)
                    .forEach(File::delete);
        }
    }

    /** For a start that has failed after all. */
    public void forget() {
        if (file != null) {
            file.toFile().delete();
        }
    }
}
