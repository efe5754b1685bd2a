package io.codesandbox.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.codesandbox.support.Sha256;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The state of the files that an image was made from.
 *
 * @param digests by path; empty for a file that was not there
 */
record Manifests(Map<String, String> digests) {
    private static final int DIGEST_LENGTH = 16;

    static Manifests of(Path root, Stream<String> paths) {
        Map<String, String> digests = new TreeMap<>();
        paths.forEach(path -> digests.computeIfAbsent(path, unused -> digest(root.resolve(path))));
        return new Manifests(digests);
    }

    /** A file that cannot be read counts as absent. A checkout's line ends make no difference. */
    static String digest(Path file) {
        try {
            return Files.isRegularFile(file) && Files.size(file) <= 64L * Sizes.MIB
                    ? Sha256.of(Files.readString(file, ISO_8859_1).replace("\r\n", "\n"))
                            .substring(0, DIGEST_LENGTH)
                    : "";
        } catch (IOException e) {
            return "";
        }
    }

    String toLabel() {
        return JsonMapper.shared().writeValueAsString(digests);
    }

    static Manifests fromLabel(String label) {
        Map<String, String> digests = new TreeMap<>();
        JsonMapper.shared().readTree(label).forEachEntry((path, digest) -> digests.put(path, digest.asString("")));
        return new Manifests(digests);
    }
}
