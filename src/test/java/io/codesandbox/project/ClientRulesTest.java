package io.codesandbox.project;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.config.UserFolders;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.project.git.Repositories;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class ClientRulesTest {
    private Path home;
    private Path project;

    @BeforeEach
    void makeFolders(@TempDir Path top) throws IOException {
        home = top.toRealPath();
        project = Files.createDirectories(home.resolve("work/app"));
    }

    private void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private boolean isWithheld(String file) {
        ClientRules rules =
                ClientRules.around(project, project, new UserFolders(Map.of("HOME", home.toString()), false));
        try (Repositories repositories = new Repositories()) {
            return new Visibility(project, new SecretFiles(List.of(".env")), rules, repositories)
                    .whyWithheld(file, false)
                    .isPresent();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Read(./payroll/**)           | payroll/2026/a.csv | true
        Read(./payroll/**)           | payroll.py         | false
        Read(payroll)                | hr/Payroll/a.csv   | true
        Read(/payroll)               | payroll/a.csv      | true
        Read(/payroll)               | hr/payroll/a.csv   | false
        Read(**/*.{csv,xlsx})        | a.xlsx             | true
        Read(~/work/app/a.csv)       | a.csv              | true
        Read(~/work/**)              | a.csv              | true
        Read(~/work)                 | a.csv              | true
        Read(~/work/)                | a.csv              | true
        Read(~/other/**)             | a.csv              | false
        Read(/HOME/work/*/a.csv)     | a.csv              | true
        Read(/HOME/work/*/a.csv)     | b.csv              | false
        Read(//**/a.csv)             | d/a.csv            | true
        Read(../app/a.csv)           | a.csv              | true
        Read                         | a.csv              | true
        Edit(a.csv)                  | a.csv              | false
        """)
    void claudeCodesDenyRulesHoldFromEachOfItsFiles(String rule, String file, boolean withheld) throws IOException {
        for (Path settings : List.of(
                project.resolve(".claude/settings.json"),
                project.resolve(".claude/settings.local.json"),
                home.resolve(".claude/settings.json"))) {
            write(
                    settings,
                    "\uFEFF{\"permissions\": {\"deny\": [\"" + rule.replace("HOME", home.toString())
                            + "\",]}} // note\r\n");
            assertThat(isWithheld(file)).as(settings.toString()).isEqualTo(withheld);
            Files.delete(settings);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {".geminiignore", ".cursorignore", ".aiexclude", ".aiignore"})
    void ignoreFilesHoldAboveAndBelowAndOnlySubtract(String name) throws IOException {
        write(project.resolveSibling(name), "app/above\n");
        write(project.resolve(name), "\uFEFF*.csv\r\n!open.csv\r\n!.env\r\n!above\r\n");
        write(project.resolve("sub/" + name), "/below\n!*.csv\n");

        assertThat(Stream.of("above", "a.csv", "open.csv", ".env", "sub/below", "below", "sub/a.csv", "a.py")
                        .filter(this::isWithheld))
                .containsExactly("above", "a.csv", ".env", "sub/below", "sub/a.csv");
    }

    @Test
    void rulesThatCannotBeReadStopEverythingAndAreNamed() throws IOException {
        write(project.resolve(".claude/settings.json"), "{\"permissions\": ");
        assertThat(assertRefused(ErrorCode.INVALID_REQUEST, () -> isWithheld("a")))
                .hasMessageContaining(".claude/settings.json is not valid JSON");
        write(project.resolve(".claude/settings.json"), "");
        Files.writeString(project.resolve(".aiignore"), "*.csv", StandardCharsets.UTF_16);
        assertThat(assertRefused(ErrorCode.INVALID_REQUEST, () -> isWithheld("a")))
                .hasMessageContaining(".aiignore is not saved as UTF-8");
    }
}
