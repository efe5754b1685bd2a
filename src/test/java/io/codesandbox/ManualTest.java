package io.codesandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual's links and the tests that it names from going stale. */
class ManualTest {
    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            return Stream.concat(
                            Stream.of(Path.of("README.md"), Path.of(".github/SECURITY.md")),
                            docs.filter(page -> page.toString().endsWith(".md")))
                    .map(Path::toAbsolutePath)
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsSomewhere(Path page) throws IOException {
        for (MatchResult link : find("\\]\\((?!https?:)([^)#]*)#?([^)]*)\\)", page)) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (!link.group(2).isEmpty()) {
                assertThat(find("(?m)^#+ (.+)$", target))
                        .map(heading -> heading.group(1)
                                .toLowerCase(Locale.ROOT)
                                .replaceAll("[^\\w -]", "")
                                .replace(' ', '-'))
                        .contains(link.group(2));
            }
        }
    }

    @Test
    void everyTestThatTheSecurityPageNamesExists() throws IOException {
        List<MatchResult> named = find("`(\\w+(?:Test|IT|Contract)|Soak)(?:\\.(\\w+))?`", Path.of("docs/security.md"));
        assertThat(named).hasSizeGreaterThan(30);
        for (MatchResult test : named) {
            try (Stream<Path> sources = Files.walk(Path.of("src/test/java"))) {
                assertThat(sources.filter(source -> source.endsWith(test.group(1) + ".java")))
                        .as(test.group())
                        .singleElement(InstanceOfAssertFactories.PATH)
                        .content(UTF_8)
                        .contains(test.group(2) == null ? "void " : "void " + test.group(2) + "(");
            }
        }
    }

    private static List<MatchResult> find(String pattern, Path file) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(file))
                .results()
                .toList();
    }
}
