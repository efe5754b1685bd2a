package io.codesandbox.supply;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the workflows and Dockerfiles take from elsewhere is named by a hash. */
class PinsTest {
    @Test
    void everyActionIsPinnedToACommitAndNamesItsVersion() throws IOException {
        assertThat(found(".github", ".*\\.ya?ml", "^[^#\n]*\\buses[\"']?\\s*:\\s*(.*)"))
                .isNotEmpty()
                .allMatch(action -> action.matches("[\\w.-]+/[\\w./-]+@[0-9a-f]{40} # v\\d+\\.\\d+\\.\\d+"));
    }

    @Test
    void everyDockerfileUsesTheBasesThatDependabotFollows() throws IOException {
        List<String> followed = found("containers", "Dockerfile\\.bases", "^FROM (.*)");
        assertThat(followed).isNotEmpty().allMatch(image -> image.matches("[^:@]+:[^:@]+@sha256:[0-9a-f]{64}"));

        List<String> used = new ArrayList<>();
        for (String folder : List.of("containers", "config", "src/test/rigs")) {
            used.addAll(found(
                    folder, "Dockerfile(?!\\.bases).*", "^(?:ARG (?:BASE|\\w+_IMAGE)=|FROM (?!\\$|scratch\\b))(\\S+)"));
            used.removeAll(found(folder, "Dockerfile.*", "^FROM \\S+ AS (\\S+)"));
        }
        assertThat(used)
                .as("the Dockerfiles' base images; .ci/sync-bases updates them")
                .hasSameElementsAs(followed);
    }

    /** The first group of each match in the files of such names. */
    private static List<String> found(String folder, String names, String pattern) throws IOException {
        List<String> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
            for (Path file : files.filter(path -> path.getFileName().toString().matches(names))
                    .filter(path -> !path.toString().contains("node_modules"))
                    .toList()) {
                Pattern.compile(pattern, Pattern.MULTILINE)
                        .matcher(Files.readString(file))
                        .results()
                        .forEach(match -> found.add(match.group(1)));
            }
        }
        return found;
    }
}
