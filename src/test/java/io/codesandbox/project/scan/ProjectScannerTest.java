package io.codesandbox.project.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.ImportFolder;
import io.codesandbox.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class ProjectScannerTest implements ProjectScanner.Listener {
    private final NavigableSet<String> reported = new TreeSet<>();
    private final NavigableSet<String> known = new TreeSet<>();
    private Path project;
    private ProjectScanner scanner;

    @TempDir
    Path top;

    @Override
    public void file(WorkspacePath path) {
        reported.add(path.value());
        known.add(path.value());
    }

    @Override
    public void folder(WorkspacePath path, boolean exists) {}

    @Override
    public void cannotBeCopied(String path, String reason) {
        reported.add(path + " " + reason);
    }

    private void start(String script, String folder) {
        Shell.in(top, script);
        project = top.resolve(folder);
        scanner =
                new ProjectScanner(new ImportFolder(project, false, List.of(".env")), (path, isFolder) -> false, this);
    }

    /** Scans until no stamp is racy, so that what follows is found by the stamps themselves. */
    private void scanUntilQuiet() {
        await().pollInterval(Duration.ofMillis(60)).until(() -> {
            int before = scanner.judgements();
            return after("true").isEmpty() && before == scanner.judgements();
        });
    }

    private Set<String> after(String script) throws IOException {
        Shell.in(project, script);
        reported.clear();
        scanner.scan(new CallContext());
        return reported;
    }

    private List<String> files() {
        return known.stream().filter(path -> scanner.find(path).isPresent()).toList();
    }

    @Test
    void anEditThatKeepsTheSizeAndTheTimeIsFoundAndNothingElse() throws IOException {
        start("mkdir a b; echo 1 > a/x; echo 2 > b/x; echo 3 > c; touch -d @1000 a/x b/x c", "");
        scanUntilQuiet();
        assertThat(after("echo 4 > c; touch -d @1000 c")).containsExactly("c");
        scanUntilQuiet();
        assertThat(after("mv a t; mv b a; mv t b")).containsExactly("a/x", "b/x");
        scanUntilQuiet();
        assertThat(after("mv a ../$$; ln -s ../$$ a; rm -r ../$$"))
                .contains("a/x")
                .anyMatch(line -> line.startsWith("a is a link"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, OutdatedFolder.FILES_WORTH_OPENING})
    void aChangeThatLeavesItsFolderAsItWasIsFound(int neighbours) throws IOException {
        start("mkdir -p app/d; cd app/d; seq " + neighbours + " | xargs touch; echo 1 > x; ln x ../../twin", "app");
        scanUntilQuiet();
        assertThat(after("touch -r d/x ../time; echo 2 > d/x; touch -r ../time d/x"))
                .containsExactly("d/x");
        scanUntilQuiet();
        assertThat(after("echo longer > ../twin")).containsExactly("d/x");
        assertThat(scanner.find("d/x").orElseThrow().size()).isEqualTo(7);
        scanUntilQuiet();
        assertThat(after("chmod +x d/x")).containsExactly("d/x");
        assertThat(scanner.find("d/x").orElseThrow().type(null)).isEqualTo(FileVersion.Type.EXECUTABLE);
        scanUntilQuiet();
        assertThat(after("ln -sf /nowhere d/x")).anyMatch(line -> line.startsWith("d/x is a link"));
        assertThat(scanner.find("d/x")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true",
                "echo '!b.log' >> .gitignore",
                "echo '*.txt' > src/.gitignore",
                "rm .gitignore",
                "printf 'Icon\\r\\r\\n' >> .gitignore; mkdir Icon; touch Icon/a src/$'Icon\\r'",
                "git add -f out/new",
                "git rm -q --cached out/kept",
                "echo src >> .git/info/exclude",
                "mkdir -p deep/er; echo '/x' > deep/.gitignore; touch deep/x deep/er/x"
            })
    void itHoldsWhatGitTracksOrDoesNotIgnoreAlsoAfterTheRulesChange(String change) throws IOException {
        start(
                "git init -q; mkdir out src; printf '*.log\\nout/\\n' > .gitignore; touch out/{kept,new} b.log src/{a.txt,a.log}; git add -f out/kept",
                "");
        scanUntilQuiet();
        after(change);
        assertThat(files())
                .containsExactlyInAnyOrderElementsOf(Shell.in(project, "git ls-files -co --exclude-standard")
                        .lines()
                        .toList());
    }

    @Test
    void aClientsRuleThatAppearsLaterTakesFilesAway() throws IOException {
        start("mkdir d; touch a d/b d/c .env", "");
        scanUntilQuiet();
        after("echo b > d/.aiignore");
        assertThat(files()).containsExactly("a", "d/.aiignore", "d/c");
        scanUntilQuiet();
        after(
                "mkdir .claude; echo '{\"permissions\": {\"deny\": [\"Read(a)\", \"Read(.claude)\"]}}' > .claude/settings.json");
        assertThat(files()).containsExactly("d/.aiignore", "d/c");
    }

    @ParameterizedTest
    @CsvSource({"git add app/a, a build/b", "true, a c.log"})
    void aRepositoryAboveCountsOnlyIfItTracksSomethingHere(String step, String expected) throws IOException {
        start(
                "git init -q; echo '/app/*.log' > .gitignore; mkdir -p app/build; touch app/{a,c.log,build/b}; " + step,
                "app");
        after("true");
        assertThat(String.join(" ", files())).isEqualTo(expected);
    }
}
