package io.codesandbox.model;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkspacePathTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a.js",
                "src/a.js",
                ".env",
                "a..b",
                "...",
                "..a/b..",
                "with space/é€😀.txt",
                "100%.txt",
                "console.js",
                "com10",
                "-rf"
            })
    void ordinaryPathsAreKeptAsWritten(String text) {
        assertThat(WorkspacePath.of(text, "path").value()).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "..",
                "../a",
                "a/..",
                "a/../b",
                "a\\..\\b",
                "/../a",
                "%2e%2e/a",
                "%2E./a",
                "a%2f..%2fb",
                "..%5ca",
                "%252e%252e/a",
                "a%252f..%252fb"
            })
    void aParentComponentIsTraversalHoweverItIsSpelt(String text) {
        assertRefused(ErrorCode.PATH_TRAVERSAL, () -> WorkspacePath.of(text, "path"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ".",
                "/a",
                "\\a",
                "C:\\a",
                "C:a",
                "\\\\host\\share",
                "a:b",
                "con",
                "NUL",
                "a/Com1.txt",
                "lpt9/a",
                "a\0b",
                "a//b",
                "a/",
                "a/./b"
            })
    void malformedPathsAreInvalid(String text) {
        assertThat(assertRefused(ErrorCode.INVALID_PATH, () -> WorkspacePath.of(text, "files[2].path")))
                .hasMessageStartingWith("files[2].path ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"./b.js", "/workspace/b.js"})
    void commonMistakesAreToldHowToWriteThePath(String text) {
        assertThat(assertRefused(ErrorCode.INVALID_PATH, () -> WorkspacePath.of(text, "path")))
                .hasMessageContaining("a.js, not " + text.replace("b.js", "a.js"));
    }

    static Stream<String> longestPaths() {
        return Stream.of("é".repeat(127) + "a", ("é".repeat(100) + "/").repeat(2) + "a".repeat(110));
    }

    @ParameterizedTest
    @MethodSource("longestPaths")
    void lengthsAreCountedInBytes(String longest) {
        assertThat(WorkspacePath.of(longest, "path").value()).isEqualTo(longest);
        assertRefused(ErrorCode.INVALID_PATH, () -> WorkspacePath.of(longest + "a", "path"));
    }

    @Test
    void twentyLevelsIsTheDeepest() {
        assertThat(WorkspacePath.of("a/".repeat(19) + "a", "path").components()).hasSize(20);
        assertRefused(ErrorCode.INVALID_PATH, () -> WorkspacePath.of("a/".repeat(20) + "a", "path"));
    }

    @Test
    void aDotIsTheRootWhereTheRootIsAllowed() {
        assertThat(PathRules.CANONICAL.orRoot(".", "path").value()).isEmpty();
        assertRefused(ErrorCode.PATH_TRAVERSAL, () -> PathRules.CANONICAL.orRoot("..", "path"));
    }
}
