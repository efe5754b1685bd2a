package io.codesandbox.sandbox.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real git makes each repository, and then judges the sandbox's. */
@DisabledOnOs(OS.WINDOWS)
class ImportedRepositoriesTest {
    private static final String START =
            "git init -qb main; mkdir docs; echo 1 > a; echo 1 > docs/d; git add .; git commit -qm one; echo 2 > a; git commit -qam two\n";
    private static final String STATUS = "git status --porcelain --branch; git diff; git diff --cached";
    private static final String MARKERS =
            "git fsck 2>&1 | grep -v dangling; git cat-file --batch --batch-all-objects | grep -ac marker; grep -rl marker . || true";

    @TempDir
    Path top;

    private TransferRig rig;

    @BeforeEach
    void open() throws IOException {
        rig = new TransferRig(top);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true",
                "echo 3 > a; git add a; echo 4 > a; rm docs/d; echo new > b; echo new > c; git add -N c",
                "git mv a b; git gc -q; git tag -am note v1; git checkout -q --detach",
                "git config core.autocrlf true; rm a docs/d; git checkout -q .; touch a docs/d",
                "echo '*.log' >> .git/info/exclude; touch x.log",
                "git checkout -qb side HEAD~; echo 5 > a; git commit -qam side; git merge main || true",
                "echo 3 > a; git stash -q; echo 4 > a; git stash -q",
                "git update-index --index-version 4; echo 3 > a",
                "echo 1 > $(printf 'caf\\303\\251'); mkdir tests; echo k > tests/ca.pem; echo P= > .env.example; git add .; git commit -qm more",
                "git clone -q . ../origin; git remote add origin ../origin; git fetch -q; git branch -qu origin/main; git commit -qm three --allow-empty",
                "git clone -q --depth 1 file://$PWD ../shallow; rm -rf .git; mv ../shallow/.git .",
                "git clone -q . ../library; git submodule -q add ../library sub; git commit -qm sub; echo 3 > sub/a"
            })
    void gitSaysWhatItSaysOnTheHost(String change) throws IOException {
        String questions = STATUS
                + "; git log --all --format='%H %s'; git stash list; git rev-parse -q --verify MERGE_HEAD || git fsck";
        rig.onHost(START + change);

        assertThat(rig.importAll().skipped()).allMatch(skipped -> skipped.path().endsWith(".git/config"));
        assertThat(rig.inSandbox(questions)).isEqualTo(rig.onHost(questions).replaceAll("dangling.*\n", ""));
    }

    @Test
    void aRepositoryWithoutACommitArrives() throws IOException {
        rig.onHost("git init -qb main; echo 1 > a; git add a; echo 1 > b");
        rig.importAll();
        assertThat(rig.inSandbox(STATUS)).isEqualTo(rig.onHost(STATUS));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo marker > prod.tfvars; git add .; git commit -qm three",
                "mkdir .aws; echo marker > .aws/credentials; git add .; git commit -qm three; git rm -qr .aws; git commit -qm four",
                "git checkout -qb side; echo marker > .env; git add .; git commit -qm three; git checkout -q main",
                "echo marker > .env; git stash -qu; echo 3 > a; git stash -q",
                "mkdir tests; echo marker > tests/.env; git add .; git commit -qm three; git rm -q --cached tests/.env",
                "mkdir tests; echo marker > tests/x.csv; echo '*.csv' > .aiignore; git add .; git commit -qm three",
                "git clone -q . ../library; (cd ../library; echo marker > x.key; git add .; git commit -qm key); git submodule -q add ../library sub; git commit -qm sub"
            })
    void aWithheldFileAnywhereInTheHistoryLeavesOneCommit(String change) throws IOException {
        rig.onHost(START + change + "; echo staged > a; git add a");

        assertThat(rig.importAll().skipped())
                .anyMatch(skipped ->
                        skipped.path().equals(".git") && skipped.reason().contains("one commit"));
        assertThat(rig.inSandbox(
                        "git status --porcelain; git rev-list --all | wc -l; git show HEAD:a; set +e; " + MARKERS))
                .isEqualTo("M  a\n1\n2\n0\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo marker > .env; git add .env",
                "echo marker > .env; git add .env; git reset -q; echo other > .env",
                "echo marker > .env; git add .env; git commit -qm oops; git gc -q; git reset -q HEAD~",
                "git remote add origin https://user:marker@example.invalid/a; git config branch.main.remote https://marker@example.invalid",
                "echo marker > ../private; git config core.excludesFile $PWD/../private"
            })
    void whatNoRefLeadsToStaysBehindAndTheHistoryIsKept(String change) throws IOException {
        rig.onHost(START + change);
        rig.importAll();
        rig.importFiles(new CallContext(), List.of(".git/objects", ".git/index", ".git/logs"));
        assertThat(rig.inSandbox("git status --porcelain; git rev-list --all | wc -l; set +e; " + MARKERS))
                .isEqualTo("2\n0\n");
    }

    @Test
    void whatIsLeftOutIsNotDeletedButWhatTheUserDeletedIs() throws IOException {
        rig.onHost(
                START
                        + "ln -s /etc/passwd link; echo 1 > $(printf 'caf\\351'); echo 1 > gone; git add .; git commit -qm three; rm gone");
        rig.importAll("docs");
        assertThat(rig.inSandbox("git add -A; git status --porcelain")).isEqualTo("D  gone\n");
    }

    @Test
    void aWorktreeGetsItsOwnHeadAndIndex() throws IOException {
        Shell.in(Files.createDirectory(top.resolve("main")), START + "git worktree add -q ../project");
        rig.onHost("echo 3 > a; git add a; echo 4 > a");

        assertThat(rig.importAll().skipped())
                .anyMatch(skipped -> skipped.reason().contains("one commit"));
        assertThat(rig.inSandbox(STATUS + "; git rev-parse HEAD"))
                .isEqualTo(rig.onHost(STATUS + "; git rev-parse HEAD"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"git update-index --split-index", "git sparse-checkout set --sparse-index none"})
    void anIndexThatCannotBeReadIsMadeFromHead(String change) throws IOException {
        rig.onHost(START + change + "; echo 3 > a");
        assertThat(rig.importAll().skipped())
                .anyMatch(skipped -> skipped.reason().contains("split, sparse"));
        assertThat(rig.inSandbox("git status --porcelain")).isEqualTo(" M a\n");
    }

    @Test
    void nothingThatTheConfigNamesIsRunAndTheRepositoryIsNotWrittenTo() throws IOException {
        rig.onHost(START + """
        git config filter.up.clean 'touch ../ran; tr a-z A-Z'; git config filter.up.smudge 'touch ../ran; tr A-Z a-z'
        echo 'b filter=up' > .gitattributes; echo text > b; touch -d @1000000000 b; git add .; git commit -qm three; rm ../ran
        mkfifo ../pipe; printf '[core]\\nfsmonitor = touch ../ran\\n[include]\\npath = ../../pipe\\n' >> .git/config""");
        String state = "find .git -printf '%p %T@ %s\\n' | sort";
        String before = rig.onHost(state);

        rig.importAll();

        assertThat(rig.inSandbox("git status --porcelain; echo more >> b; git status --porcelain"))
                .isEqualTo(" M b\n");
        assertThat(top.resolve("ran")).doesNotExist();
        assertThat(rig.onHost(state)).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        echo 'gitdir: ../other/.git' > .git                                   | does not point back
        ln -s ../other/.git .git                                              | link
        git clone -qs ../other .                                              | borrows objects
        git init -q; rm -r .git/objects; ln -s ../../other/.git/objects .git  | link
        git init -q; rm .git/HEAD; mkfifo .git/HEAD                           | special file
        git init -q; echo 'ref: refs/../../../pipe' > .git/HEAD               | link
        git init -q --object-format=sha256                                    | SHA-256
        git init -q; echo '[' >> .git/config                                  | config
        mkdir .git                                                            | no git repository
        """)
    void aGitFolderThatIsNotTheProjectsOwnOrCannotBeReadIsSkipped(String setUp, String reason) throws IOException {
        Shell.in(Files.createDirectory(top.resolve("other")), START);
        rig.onHost(setUp + "; echo 1 > a");

        assertThat(rig.importAll().skipped())
                .singleElement()
                .matches(skipped ->
                        skipped.path().equals(".git") && skipped.reason().contains(reason));
        assertThat(rig.sandbox().keySet()).contains("a").noneMatch(path -> path.startsWith(".git"));
    }
}
