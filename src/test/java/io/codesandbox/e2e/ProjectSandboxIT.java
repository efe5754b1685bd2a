package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.Shell;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** {@code session_id: "project"} and {@code export_changes}, with a user who always agrees. */
class ProjectSandboxIT {
    private static final String COMMIT = "; git init -qb main; git add .; git commit -qm start";

    @TempDir
    static Path top;

    private static Path project;
    private static Server server;
    private Box box;

    static Server agent(Path folder, Path home, String... flags) {
        ProcessBuilder launcher = TestEngine.DOCKER.launcher(Stream.concat(
                        Stream.of(
                                "--spring.profiles.active=agent",
                                "--code-sandbox.apply-changes=always",
                                "--code-sandbox.export-dir=" + home),
                        Stream.of(flags))
                .toArray(String[]::new));
        launcher.directory(folder.toFile()).environment().put("XDG_STATE_HOME", home.toString());
        return new Server(TestEngine.DOCKER, launcher);
    }

    @BeforeAll
    static void startServer() throws IOException {
        project = Files.createDirectory(top.resolve("project"));
        server = agent(project, Files.createDirectory(top.resolve("out")), "--code-sandbox.workspace-size=32MB");
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void name() {
        box = new Box(server, "project", "");
    }

    @AfterEach
    void discard() {
        box.close();
        onHost("find . -mindepth 1 -delete");
    }

    private static String onHost(String script) {
        return Shell.in(project, script);
    }

    private static List<String> strings(JsonNode result, String field) {
        return result.path(field)
                .valueStream()
                .map(item ->
                        item.isString() ? item.asString() : item.get("path").asString())
                .toList();
    }

    @Test
    void makeSeesAnEditAsNewThoughItIsOlderThanTheLastBuild() {
        onHost("printf 'z: a\\n\\tcp a z\\n' > Makefile; echo 1 > a; echo z > .gitignore" + COMMIT);
        assertThat(box.sh("make -s").has("synced")).isFalse();
        onHost("echo 2 > a; touch -d @1000 a");
        JsonNode run = box.sh("make -s; cat z");
        assertThat(stdout(run)).isEqualTo("2\n");
        assertThat(strings(run, "synced")).containsExactly("a");
        assertThat(strings(run, "files_changed")).containsExactly("z");
    }

    /** There the supervisor skips its search when no folder's watch has seen anything. */
    @Test
    void aRunsFilesAreNamedInALargeWorkspaceToo() {
        onHost("mkdir -p a/b; cd a/b; seq 1100 | xargs touch");
        Map<String, List<String>> steps = new LinkedHashMap<>();
        steps.put("echo 1 >> a/b/7", List.of("a/b/7"));
        steps.put("mkdir -p a/c/d", List.of());
        steps.put("touch a/c/d/x", List.of("a/c/d/x"));
        steps.put("chmod +x e/f", List.of("e/f"));
        steps.put("mv a/c a/g; ln -s x a/g/d/y", List.of("a/g/d/y"));
        steps.forEach((command, changed) -> {
            IntStream.range(0, 3)
                    .forEach(quiet ->
                            assertThat(box.sh("true").has("files_changed")).isFalse());
            onHost(command.startsWith("chmod") ? "mkdir e; touch e/f" : "true");
            assertThat(strings(box.sh(command), "files_changed")).as(command).isEqualTo(changed);
        });
    }

    @Test
    void theRepositoryFollowsHeadAndTheIndexAndForgetsWhatBecomesWithheld() {
        String status = "git status --short --branch; git rev-parse HEAD; git diff HEAD";
        onHost("echo 1 > a; echo marker > b" + COMMIT);
        for (String step : List.of(
                "true",
                "echo 2 > a; git add a",
                "git commit -qm two",
                "git checkout -qb side HEAD~",
                "git pack-refs --all; git checkout -q --detach main")) {
            onHost(step);
            assertThat(stdout(box.sh(status))).as(step).isEqualTo(onHost(status));
            assertThat(stdout(box.sh("git fsck --no-dangling; git rev-list --all | wc -l")))
                    .isEqualTo("1\n");
        }
        onHost("echo b > .aiignore");
        assertThat(box.sh("ls; git status --short; git cat-file --batch --batch-all-objects | grep -ac marker")
                        .get("stdout")
                        .asString())
                .isEqualTo("a\n?? .aiignore\n0\n");
        assertThat(box.call("export_changes").get("changes")).isEmpty();
        stdout(box.sh("rm -rf .git"));
        onHost("git commit -q --allow-empty -m three");
        assertThat(stdout(box.sh("git show HEAD:a"))).isEqualTo("2\n");
    }

    @Test
    void anIgnoredFileIsNamedWhenItIsMissedAndFollowedOnceImported() {
        onHost("mkdir -p app/data; echo data > .gitignore; echo 1 > app/data/x.csv; echo marker > .env" + COMMIT);
        assertThat(box.sh("cd app; cat data/x.csv").get("hint").asString()).contains("app/data/x.csv", "import_files");
        assertThat(box.call("read_file", "path", "app/data/x.csv").get("hint").asString())
                .contains("import_files");
        assertThat(box.python("open('.env')").get("hint").asString())
                .contains("secrets")
                .doesNotContain("import_files");
        assertThat(box.sh("cat app/data/y.csv").has("hint")).isFalse();

        box.call("import_files", "paths", List.of("app/data"), "exclude", List.of("*.tmp"));
        onHost("echo 2 > app/data/x.csv; echo 3 > app/data/y.csv; echo 4 > app/data/z.tmp");
        assertThat(stdout(box.sh("cat app/data/*; echo 5 > app/data/x.csv"))).isEqualTo("2\n3\n");
        assertThat(strings(box.call("export_changes"), "changes")).isEmpty();
        assertThat(strings(box.call("export_changes", "paths", List.of("app/data")), "changes"))
                .containsExactly("app/data/x.csv");
    }

    @Test
    void aConflictIsInEveryResultUntilTheTwoAgreeOrTheHostsIsTaken() {
        onHost("echo 1 | tee a b > c");
        stdout(box.sh("echo box | tee a b > c"));
        onHost("echo host | tee a b > c");
        assertThat(strings(box.call("read_file", "path", "absent"), "conflicts"))
                .containsExactly("a", "b", "c");
        assertThat(strings(box.sh("echo host > a"), "conflicts")).containsExactly("b", "c");
        assertThat(strings(box.call("import_files", "paths", List.of("b"), "overwrite", true), "conflicts"))
                .containsExactly("c");
        onHost("echo box > c");
        JsonNode run = box.sh("cat a b c");
        assertThat(stdout(run)).isEqualTo("host\nhost\nbox\n");
        assertThat(run.has("conflicts")).isFalse();
    }

    @Test
    void takingTheHostsRebuildsAndMayDelete() {
        onHost("printf 'z: a\\n\\tcp a z\\n' > Makefile; echo 1 | tee a > b");
        stdout(box.sh("echo box | tee a > b"));
        onHost("echo host > a; touch -d @1000 a; rm b");
        stdout(box.sh("make -s"));
        assertThat(box.call("import_files", "paths", List.of("a", "b"), "overwrite", true)
                        .has("conflicts"))
                .isFalse();
        assertThat(stdout(box.sh("make -s; cat z; ls"))).isEqualTo("host\nMakefile\na\nz\n");
    }

    @Test
    void whatWasJustImportedIsFollowedAtOnceAndInTheHostsSpelling() {
        onHost("mkdir build; echo 1 | tee build/a build/b > build/u\u0308");
        box.call("import_files", "paths", List.of("build/a", "build/b", "build/\u00FC"));
        onHost("rm build/a; echo b > .aiignore; echo 2 > build/u\u0308");
        assertThat(stdout(box.sh("cat build/*"))).isEqualTo("2\n");
    }

    @Test
    void commitsMadeInTheSandboxOutliveTheHostsStagingAndCommits() {
        onHost("echo 1 | tee a > b" + COMMIT);
        stdout(box.sh("echo box > a; git commit -qam mine; git checkout -q HEAD~"));
        onHost("echo 2 > b; git add b");
        assertThat(stdout(box.sh("git log --format=%s main"))).isEqualTo("mine\nstart\n");
        onHost("git commit -qm theirs");
        JsonNode run = box.sh("git log --format=%s; git log --format=%s --branches='sandbox-*'");
        assertThat(stdout(run)).isEqualTo("theirs\nmine\nstart\n");
        assertThat(run.get("hint").asString()).contains("sandbox-");
    }

    @Test
    void aNestedRepositoryGoesWithItsFolderAndAFailedUpdateIsTriedAgain() {
        onHost("mkdir -p lib/sub; cd lib/sub; echo 1 > p" + COMMIT + "; cd ../..; echo lib > .aiignore.later" + COMMIT);
        assertThat(stdout(box.sh("git -C lib/sub show HEAD:p"))).isEqualTo("1\n");
        onHost("cp .aiignore.later .aiignore");
        assertThat(stdout(box.sh("ls; head -c 40M /dev/zero > filler || true"))).isEmpty();
        onHost("git commit -q --allow-empty -m next");
        assertThat(box.sh("rm filler").get("hint").asString()).contains(".git does not fit");
        assertThat(stdout(box.sh("git log --format=%s"))).isEqualTo("next\n");
    }

    @Test
    void aPatchLeavesOutWhatGitFiltersAndADeletionWhoseNewNameIsRefused() {
        onHost(
                "echo 'big filter=up' > .gitattributes; echo a | tee big plain > notes; git init -q; git config filter.up.clean 'tr a-z A-Z'"
                        + COMMIT);
        stdout(box.sh("echo b | tee big > plain; mv notes token.txt"));
        JsonNode result = box.call("export_changes");
        assertThat(strings(result, "skipped")).containsExactly("notes", "token.txt");
        assertThat(result.get("hint").asString()).contains("cannot patch: big");
        assertThat(onHost("git apply ../out/" + result.get("patch").asString() + "; cat big plain notes"))
                .isEqualTo("a\nb\na\n");
    }

    @Test
    void aCheckoutWithOtherLineEndsIsMergedFromGitsCopy() {
        onHost("seq 9 > a" + COMMIT
                + "; git config core.autocrlf true; rm a; git checkout -q a; touch -d @1000 a; git status");
        stdout(box.sh("sed -i s/1/box/ a"));
        onHost("sed -i s/9/host/ a");
        assertThat(stdout(box.sh("grep '[a-z]' a | od -An -c | tr -d ' '"))).isEqualTo("box\\r\\nhost\\r\\n\n");
    }

    @Test
    void whatDoesNotFitIsLeftOutLargestFirstAndNeverStaysStale() {
        onHost("truncate -s 20M largest; truncate -s 12M large; echo 1 > small" + COMMIT);
        JsonNode first = box.sh("ls; git status --short");
        assertThat(stdout(first)).isEqualTo("large\nsmall\n");
        assertThat(first.get("hint").asString()).contains("largest does not fit");
        assertThat(box.sh("cat largest").get("hint").asString()).contains("does not fit");

        onHost("truncate -s 40M large");
        assertThat(box.sh("test ! -e large").toString()).contains("\"exit_code\":0", "large does not fit");
        stdout(box.sh("head -c 40M /dev/zero > filler || true"));
        onHost("head -c 1M /dev/urandom > small");
        assertThat(box.sh("test ! -e small").toString()).contains("\"exit_code\":0", "small does not fit");
        stdout(box.sh("rm filler"));
        assertThat(stdout(box.sh("md5sum small"))).isEqualTo(onHost("md5sum small"));
        assertThat(box.call("export_changes").get("changes")).isEmpty();
    }

    @Test
    void aForkFollowsTheHostAndHasItsOwnChanges() {
        onHost("echo 1 | tee a > b" + COMMIT);
        stdout(box.sh("echo both > a"));
        try (Box fork = box.sibling(box.call("fork_sandbox"))) {
            onHost("rm b; echo 1 > c");
            assertThat(stdout(fork.sh("ls; echo fork > d"))).isEqualTo("a\nc\n");
            assertThat(strings(fork.call("export_changes"), "changes")).containsExactly("a", "d");
            assertThat(strings(box.call("export_changes"), "changes")).containsExactly("a");
        }
    }

    @Test
    void aSessionThatOnlyImportedGetsItsChangesMergedWithTheHosts() {
        onHost("mkdir src; seq 9 | tee src/apart src/clash src/gone > other");
        try (Box plain = server.open("toolbox-offline")) {
            assertThat(code(plain.call("export_changes"))).isEqualTo("INVALID_REQUEST");
            plain.call("import_files", "paths", List.of("src"));
            stdout(plain.sh("sed -i s/1/box/ src/*; rm src/gone; echo box > other"));
            onHost("sed -i s/9/host/ src/apart; sed -i s/1/host/ src/clash");

            JsonNode result = plain.call("export_changes", "apply", true);

            assertThat(strings(result, "changes")).containsExactly("src/apart", "src/gone");
            assertThat(strings(result, "conflicts")).containsExactly("other", "src/clash");
            assertThat(onHost("grep -r '[a-z]' . | sort"))
                    .isEqualTo("./src/apart:box\n./src/apart:host\n./src/clash:host\n");
            assertThat(plain.call("export_changes").get("changes")).isEmpty();
        }
    }

    @Test
    void whatMustNeverBeWrittenIsSkippedAndNamed() {
        onHost("mkdir ../elsewhere; ln -s ../elsewhere door; echo private > .aiignore; echo 1 > a" + COMMIT);
        stdout(box.sh("""
        mkdir -p door private sub/.GIT GIT~1 .code-sandbox-1 .git/hooks; touch door/x private/x sub/.GIT/config GIT~1/config .code-sandbox-1/x
        touch .git/hooks/pre-commit .ENV $'new\\nline' $'caf\\351'; : > .aiignore; mkfifo pipe; echo 2 > a
        ln -s /etc/passwd absolute; ln -s ../x up; ln -s .env secret; ln -s .git/config config; ln -s door/x through; ln -s . self; ln -s self/.. sly
        ln -s self/a second; ln -s a fine"""));

        JsonNode result = box.call("export_changes", "apply", true);

        assertThat(strings(result, "changes")).containsExactly("a", "fine", "self");
        assertThat(strings(result, "skipped")).hasSize(17).contains(".aiignore", "door/x", "through", "secret");
        assertThat(onHost("git status --short --ignored; ls -A ../elsewhere; ls .git/hooks | grep -v sample || true"))
                .isEqualTo(" M a\n?? fine\n?? self\n");
        assertThat(code(box.call("export_changes", "paths", List.of("absent")))).isEqualTo("FILE_NOT_FOUND");
    }

    @Test
    void aProjectInASubfolderOfARepositoryGetsAPatchThatAppliesThere(@TempDir Path repository, @TempDir Path out) {
        Shell.in(
                repository,
                "mkdir app; echo 1 | tee app/a > beside; echo '*.log' > .gitignore" + COMMIT + "; touch app/x.log");
        try (Server below = agent(repository.resolve("app"), out)) {
            Box own = new Box(below, "project", "");
            assertThat(stdout(own.sh("echo 2 > a; touch y.log; git ls-files; git status --short")))
                    .isEqualTo("a\n M a\n");
            Path patch = out.resolve(own.call("export_changes").get("patch").asString());
            assertThat(Shell.in(repository.resolve("app"), "git apply " + patch + "; cat a; ls"))
                    .isEqualTo("2\na\nx.log\n");
        }
    }

    @Test
    void aServerThatIsKilledDuringAnApplyIsUndoneByTheNext(@TempDir Path folder, @TempDir Path out) {
        Shell.in(folder, "for n in $(seq 1000 2999); do echo old > $n; done");
        try (Server doomed = agent(folder, out)) {
            Box own = new Box(doomed, "project", "");
            stdout(own.sh("for n in *; do echo new > $n; done"));
            own.start("export_changes", "apply", true);
            Shell.in(
                    folder,
                    "until { read -r line < 1000; } 2>/dev/null && [ $line = new ] || [ $SECONDS -gt 60 ]; do :; done; kill -KILL "
                            + doomed.process().pid());
        }
        try (Server next = agent(folder, out)) {
            String counts = "ls -A | wc -l; cat * | sort -u | wc -l";
            assertThat(stdout(new Box(next, "project", "").sh(counts))).isEqualTo("2000\n1\n");
            assertThat(Shell.in(folder, counts)).isEqualTo("2000\n1\n");
        }
    }

    @Test
    void theManualsExampleHolds(@TempDir Path folder, @TempDir Path out) throws IOException {
        Shell.in(
                folder,
                "echo 'def mean(xs): return sum(xs) / (len(xs) - 1)' > stats.py; printf 'from stats import mean\\ndef test_mean(): assert mean([1, 2, 3]) == 2\\n' > test_stats.py"
                        + COMMIT);
        try (Server example = agent(folder, out)) {
            Transcript.replay("docs/project.md", "Example: mend a test", example);
        }
        assertThat(Shell.in(folder, "git status --short")).isEqualTo(" M stats.py\n");
    }
}
