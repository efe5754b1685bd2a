package io.codesandbox.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(OS.WINDOWS)
class PatternListTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        build/                | scripts/build | false | false
        build/                | web/build     | true  | true
        *.csv !keep.csv       | keep.csv      | false | false
        *.csv !keep.csv       | other.csv     | false | true
        !keep.csv *.csv       | keep.csv      | false | true
        data/** !data/keep.csv | data          | true  | false
        data/** !data/keep.csv | data/keep.csv | false | false
        data/** !data/keep.csv | data/big.csv  | false | true
        /data/app/out/        | out           | false | false
        /data/app/private     | private       | true  | true
        /data/app/private     | src/private   | true  | false
        /data/app/**/*.log    | src/a.log     | false | true
        /data/app             | src           | true  | false
        /data/app             | data/app      | true  | true
        """)
    void patternsActAsInGitignoreAndMayBeginWithTheImportFolder(
            String patterns, String path, boolean isFolder, boolean excluded) {
        var exclusions = PatternList.exclusions(
                List.of(patterns.split(" ", -1)), new ImportFolder(Path.of("/data/app"), false, List.of()));

        assertThat(exclusions.lists(path, isFolder)).isEqualTo(excluded);
    }
}
