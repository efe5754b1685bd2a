package io.codesandbox.project;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathPatternTest {
    private static boolean matches(String pattern, String path) {
        return PatternList.typed(pattern, "pattern").lists(path, true);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ' ',
            value = {
                "**/*.py a.py true",
                "**/*.py x/y/a.py true",
                "*.py x/a.py true",
                "*.py a.pyc false",
                "x/*.py y/x/a.py false",
                "x/*.py x/y/a.py false",
                "big/** big false",
                "big/** big/a/b true",
                "big/** bigger false",
                "build/ a/build true",
                "/build a/build false",
                "./a a true",
                "*.{csv,xlsx} d/a.xlsx true",
                "{a,b/{c,d}} b/d true",
                "*.py[cod] a.pyc true",
                "[!a-c]? dx true",
                "[!a-c]? bx false",
                "[a-] - true",
                "a\\[ a[ true",
                "src\\*.py src/a.py true",
                "#a# #a# true",
                "a***b axb true",
                "******** a/b true",
                "*-*-*-*-*-*.log 2026-12-30-05-00-00.log true",
                ". a true",
                "Geb\u00FChren.csv Gebu\u0308hren.csv true",
                "Gebu\u0308hren.* Geb\u00FChren.csv true",
                "? \uD83D\uDE00 true",
                "a/**/b/**/c a/b/x/b/c true"
            })
    void patternsAreReadAsGitignoreReadsThem(String pattern, String path, boolean expected) {
        assertThat(matches(pattern, path)).isEqualTo(expected);
    }

    @Test
    void noPatternTakesLongOrGrowsWithoutBound() {
        assertThat(matches("*".repeat(100) + "a*b", "a".repeat(255))).isFalse();
        assertRefused(ErrorCode.INVALID_REQUEST, () -> matches("*a".repeat(100) + "b", "a".repeat(255)));
        assertRefused(ErrorCode.INVALID_REQUEST, () -> matches("a[", "a["));
        assertRefused(ErrorCode.INVALID_REQUEST, () -> matches("{a,b}".repeat(50), "a"));
    }
}
