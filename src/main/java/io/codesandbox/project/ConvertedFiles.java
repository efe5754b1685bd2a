package io.codesandbox.project;

import static java.util.Objects.requireNonNull;

import io.codesandbox.project.git.GitSettings;
import io.codesandbox.project.git.Repositories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The files that git converts as it reads them, as it does with LFS. {@code git apply} compares a patch with the converted
 * form, which only the user's filters can make.
 */
public final class ConvertedFiles {
    private final Repositories repositories;
    private final Map<Path, List<String>> linesByFile = new HashMap<>();

    public ConvertedFiles(Repositories repositories) {
        this.repositories = repositories;
    }

    public boolean has(Path file) throws IOException {
        Optional<Repositories.Place> place = repositories.around(file);
        if (place.isEmpty()) {
            return false;
        }
        boolean hasFilters = place.get().repository().settings().hasFilters();
        return isSet("ident", file, place.get())
                || isSet("working-tree-encoding", file, place.get())
                || (hasFilters && isSet("filter", file, place.get()));
    }

    /** The repository's private attributes come first, and then the nearest .gitattributes. */
    private boolean isSet(String attribute, Path file, Repositories.Place place) throws IOException {
        PatternList.Verdict verdict = settersOf(
                        attribute,
                        place.repository().settings().attributes().lines().toList())
                .verdict(place.path(), false);
        Path top = place.repository().workTree();
        for (Path folder = file.getParent();
                verdict == PatternList.Verdict.UNMENTIONED && folder != null && folder.startsWith(top);
                folder = folder.getParent()) {
            Path rules = folder.resolve(".gitattributes");
            if (!linesByFile.containsKey(rules)) {
                linesByFile.put(rules, GitSettings.rulesIn(rules).lines().toList());
            }
            verdict = settersOf(attribute, requireNonNull(linesByFile.get(rules)))
                    .verdict(HostFolder.slashed(folder.relativize(file)), false);
        }
        return verdict == PatternList.Verdict.LISTED;
    }

    /** A line that unsets the attribute takes the earlier ones back. */
    private static PatternList settersOf(String attribute, List<String> lines) {
        StringBuilder patterns = new StringBuilder();
        for (String line : lines) {
            List<String> words = line.contains(attribute) && !line.startsWith("#")
                    ? List.of(line.strip().split("\\s+", -1))
                    : List.of();
            words.stream()
                    .skip(1)
                    .filter(word -> word.matches("[-!]?" + attribute + "(=.*)?"))
                    .forEach(word -> patterns.append(word.startsWith(attribute) ? "" : "!")
                            .append(words.get(0))
                            .append('\n'));
        }
        return PatternList.ofLines(patterns.toString(), ".gitattributes");
    }
}
