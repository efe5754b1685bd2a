package io.codesandbox.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The supervisor's C files form layers: none uses, however indirectly, a file that uses it. It needs no compiler. */
class SupervisorSourcesTest {
    private static final Pattern COMMENT_OR_STRING =
            Pattern.compile("(?s)/\\*.*?\\*/|\"(?:\\\\.|[^\"\\\\])*+\"|'\\\\?.'");
    /** A function or a variable that other files can see. Each starts in the first column. */
    private static final Pattern DEFINITION =
            Pattern.compile("(?m)^(?!static|typedef|enum \\w+;)\\w[\\w *]*[ *](\\w+)(?:\\([^;{]*\\) \\{|[\\[;]| =)");
    /** What follows "struct", "enum", a dot or an arrow is a tag or a member, whatever else has its name. */
    private static final Pattern USE = Pattern.compile("(?<!struct |enum |\\.|->)\\b([A-Za-z_]\\w*+)");

    @Test
    void noFileIsPartOfACircle() throws IOException {
        Map<String, String> sources = new TreeMap<>();
        try (Stream<Path> files = Files.list(Path.of("containers/native/supervisor"))) {
            for (Path file : files.filter(one -> one.toString().endsWith(".c")).toList()) {
                // The one macro that names a variable.
                sources.put(
                        file.getFileName().toString(), Files.readString(file).replace("POLICY(", "policy("));
            }
        }
        Map<String, Set<String>> uses = uses(sources);

        assertThat(uses.get("run.c")).contains("jobs.c", "processes.c", "strays.c");
        assertThat(inCircles(uses)).isEmpty();
    }

    @Test
    void aCircleThroughCallsAndVariablesIsFound() {
        Map<String, String> sources = Map.of(
                "a.c", "int table[2];\nvoid first(void) { second(); leaf(); }",
                "b.c", "char *second(int one,\n int two) { third(); }",
                "c.c", "_Noreturn void third(void) { table[0] = 1; }",
                "leaf.c", "/* first() */\nvoid leaf(void) { puts(\"first\"); it.table = 1; }",
                "top.c", "int main(void) { first(); }");

        assertThat(inCircles(uses(sources))).containsOnlyKeys("a.c", "b.c", "c.c");
    }

    private static Map<String, Set<String>> uses(Map<String, String> sources) {
        Map<String, String> homes = new HashMap<>();
        sources.forEach((file, text) -> names(DEFINITION, text).forEach(name -> homes.put(name, file)));
        Map<String, Set<String>> uses = new TreeMap<>();
        sources.forEach((file, text) -> uses.put(
                file,
                names(USE, text)
                        .map(name -> homes.getOrDefault(name, file))
                        .filter(home -> !home.equals(file))
                        .collect(Collectors.toCollection(TreeSet::new))));
        return uses;
    }

    private static Stream<String> names(Pattern pattern, String source) {
        String code = COMMENT_OR_STRING.matcher(source).replaceAll("");
        return pattern.matcher(code).results().map(match -> match.group(1));
    }

    /** What is left once the files that use no other, or that no other uses, have been taken away again and again. */
    private static Map<String, Set<String>> inCircles(Map<String, Set<String>> uses) {
        Map<String, Set<String>> left = new TreeMap<>(uses);
        for (int pass = 0; pass < uses.size(); pass++) {
            uses.forEach((file, used) -> {
                if (Collections.disjoint(used, left.keySet())
                        || left.values().stream().noneMatch(others -> others.contains(file))) {
                    left.remove(file);
                }
            });
        }
        return left;
    }
}
