package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A project in and results out under the agent profile, with the project as the export folder too. */
class ProjectsIT {
    @TempDir
    static Path project;

    private static Server server;
    private Box box;

    private static Server agent(Path workingFolder, Path home, String... flags) {
        ProcessBuilder launcher =
                TestEngine.DOCKER.launcher(Stream.concat(Stream.of("--spring.profiles.active=agent"), Stream.of(flags))
                        .toArray(String[]::new));
        launcher.directory(workingFolder.toFile()).environment().put("HOME", home.toString());
        return new Server(TestEngine.DOCKER, launcher);
    }

    @BeforeAll
    static void startServer() {
        server = agent(project, TestEngine.scratch(), "--code-sandbox.export-dir=" + project);
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void openSession() {
        box = server.open("toolbox-offline");
    }

    @AfterEach
    void closeSession() {
        box.close();
        onHost("find . -mindepth 1 -delete");
    }

    private static String onHost(String script) {
        return inFolder(project, script);
    }

    private static String inFolder(Path folder, String script) {
        return Command.run(new ProcessBuilder("sh", "-ec", script).directory(folder.toFile()))
                .succeeded();
    }

    private JsonNode copy(String tool, String... paths) {
        return box.call(tool, "paths", List.of(paths), "overwrite", true);
    }

    private static List<String> paths(JsonNode entries) {
        return entries.findValuesAsString("path");
    }

    private static Map<String, String> statuses(JsonNode result) {
        return result.get("files")
                .valueStream()
                .collect(Collectors.toMap(
                        file -> file.get("path").asString(),
                        file -> file.get("status").asString()));
    }

    @Test
    void aProjectArrivesWithoutItsSecretsOrWhatIsExcluded() {
        onHost(
                "mkdir -p src sub .git/refs big .ssh node_modules/m; touch src/a.py top.py .env sub/.ENV.local .git/config big/x .ssh/k src/a.log node_modules/m/b.py; ln -s .ssh door");
        assertThat(paths(server.call("list_imports", "pattern", "**/*.py"))).containsExactly("src/a.py", "top.py");
        assertThat(paths(server.call("list_imports", "path", "node_modules", "pattern", "m/*")))
                .containsExactly("node_modules/m/b.py");
        assertThat(paths(server.call("list_imports")))
                .contains("node_modules", "door")
                .doesNotContain(".env", ".ssh", ".git/config", "node_modules/m");
        assertThat(code(server.call("list_imports", "path", ".ssh"))).isEqualTo("INVALID_PATH");

        JsonNode all = box.call(
                "import_files",
                "paths",
                List.of("."),
                "exclude",
                List.of(project + "/big/**", "*.log", "node_modules"));
        assertThat(paths(all.get("skipped"))).containsExactly(".env", ".ssh", "sub/.ENV.local", ".git");
        assertThat(copy("import_files", ".env", "./.ssh//k", "door/k", project + "/.git/config")
                        .get("skipped"))
                .hasSize(4);
        assertThat(stdout(box.sh("find . -mindepth 1 | sort"))).isEqualTo("./door\n./src\n./src/a.py\n./top.py\n");
    }

    @Test
    void linksInsideTheTreeAndModesAreKeptAndTheRestIsSkipped() {
        onHost("""
        mkdir -p m/.bin m/t; printf '#!/bin/sh\\necho ran' > m/t/cli; chmod +x m/t/cli; ln -s ../t/cli m/.bin/t; touch beside
        ln -s /etc/passwd m/absolute; ln -s ../beside m/out; ln -s . m/self; ln -s self/.. m/sly; mkfifo m/pipe
        echo 1 > m/a.csv:Zone.Identifier; touch m/caf$(printf '\\351')""");
        for (String status : List.of("written", "overwritten")) {
            JsonNode result = copy("import_files", project + "/m");
            assertThat(paths(result.get("skipped")))
                    .containsExactly("m/absolute", "m/caf\uFFFD", "m/out", "m/pipe", "m/sly");
            assertThat(statuses(result)).containsEntry("m/.bin/t", status).containsKey("m/a.csv:Zone.Identifier");
            assertThat(List.of(
                            result.get("file_count").asInt(),
                            result.get("total_bytes").asInt()))
                    .containsExactly(4, 20);
        }
        assertThat(stdout(box.sh("./t", "cwd", "/workspace/m/.bin/"))).isEqualTo("ran\n");
        assertThat(copy("import_files", "/etc/passwd").toString()).contains("outside the import folder");
        assertThat(code(copy("import_files", project + "/../x"))).isEqualTo("PATH_TRAVERSAL");
        onHost("rm m/caf*");
    }

    @Test
    void filesKeepTheirTimesAndAreFoundInEitherNormalForm() {
        onHost(
                "printf 'z: a\\n\\tcp a z\\n' > Makefile; echo new > a; echo old > z; touch -d @1000000000.5 z; echo 7 > $(printf 'u\\314\\210')");
        copy("import_files", "Makefile", "a", "z", "\u00FC");
        assertThat(stdout(box.sh("stat -c %.1Y z; make -s; cat z \u00FC; echo 8 > \u00FC")))
                .isEqualTo("1000000000.5\nnew\n7\n");
        assertThat(statuses(copy("export_files", "\u00FC"))).containsValue("overwritten");
        assertThat(onHost("cat u*; ls | wc -l")).isEqualTo("8\n4\n");
    }

    @Test
    void gitInTheSandboxSeesNoDeletionOfWhatWasLeftOutAndSeesItsLaterChanges() {
        onHost("""
        mkdir docs infra; echo a > a; echo d > docs/d; echo marker > infra/prod.tfvars; echo PORT= > .env.example
        git init -q; git add .; git -c user.name=test -c user.email=test@example.invalid commit -qm start""");
        JsonNode result = box.call("import_files", "paths", List.of("."), "exclude", List.of("docs/"));
        assertThat(result.get("skipped").toString()).contains("infra/prod.tfvars", "one commit");
        assertThat(
                        stdout(
                                box.sh(
                                        "echo b > a; git add -A; git status --short; git cat-file --batch --batch-all-objects | grep -ac marker; ls -A")))
                .isEqualTo("M  a\n0\n.env.example\n.git\na\n");
        copy("import_files", "docs");
        assertThat(stdout(box.sh("echo e > docs/d; git commit -qam mine; git show --format= --name-status")))
                .isEqualTo("M\ta\nM\tdocs/d\n");
    }

    @Test
    void aRoundTripLosesNoEditMadeOnTheHost() {
        onHost("for f in theirs ours both alike gone; do echo old > $f; done; chmod 750 ours");
        copy("import_files", ".");
        box.write("ours", "box\n", "both", "box\n", "alike", "same\n", "new", "box\n");
        onHost("echo host > theirs; echo host > both; echo same > alike; rm gone; touch ours");
        JsonNode result = copy("export_files", ".");
        assertThat(statuses(result))
                .isEqualTo(Map.of(
                        "theirs",
                        "unchanged",
                        "ours",
                        "overwritten",
                        "both",
                        "conflict",
                        "alike",
                        "unchanged",
                        "gone",
                        "unchanged",
                        "new",
                        "written"));
        assertThat(result.get("location").asString()).isEqualTo(project.toString());
        assertThat(onHost("ls -A; cat theirs ours both; stat -c %a ours"))
                .isEqualTo("alike\nboth\nnew\nours\ntheirs\nhost\nbox\nhost\n750\n");
        box.write("ours", "again\n");
        assertThat(statuses(copy("export_files", "ours", "gone")))
                .isEqualTo(Map.of("ours", "overwritten", "gone", "written"));
    }

    @Test
    void aSecondExportLosesNoEditToAFileThatTheSandboxMade() {
        box.write("edited", "first\n", "untouched", "first\n", "moved", "first\n");
        copy("export_files", ".");
        onHost("echo host > edited; rm moved");
        box.write("untouched", "second\n");

        assertThat(statuses(copy("export_files", ".")))
                .isEqualTo(Map.of("edited", "conflict", "untouched", "overwritten", "moved", "written"));
        assertThat(onHost("cat edited untouched")).isEqualTo("host\nsecond\n");
    }

    @Test
    void aSmallTransferDoesNotWaitForAnotherSessionsCallAndALargeOneIsWhole() {
        stdout(box.sh("mkdir many; cd many; seq 6000 | xargs touch"));
        box.write("small", "1");
        try (Box busy = server.open("toolbox-offline")) {
            int running = busy.start(
                    "run_command", "command", "sleep 600", "timeout_seconds", 600, "max_output_bytes", 1_000_000);
            Samples.pause(500);

            assertThat(statuses(copy("export_files", "small"))).isEqualTo(Map.of("small", "written"));
            server.notify("notifications/cancelled", Map.of("requestId", running));
        }

        assertThat(copy("export_files", "many").get("file_count").asInt()).isEqualTo(6000);
        onHost("mkdir a z; touch a/1 z/1");
        JsonNode back = box.call("import_files", "paths", List.of("a", "many", "z"));
        assertThat(back.get("file_count").asInt()).isEqualTo(2);
        assertThat(statuses(back).values()).containsOnly("exists");
    }

    private Server serverBoundByPermissions() {
        ProcessBuilder launcher =
                TestEngine.DOCKER.launcher("--spring.profiles.active=agent", "--code-sandbox.export-dir=" + project);
        if (onHost("id -u").equals("0\n")) {
            launcher.command(Stream.concat(
                            Stream.of("setpriv", "--bounding-set=-dac_override,-dac_read_search"),
                            launcher.command().stream())
                    .toList());
        }
        return new Server(TestEngine.DOCKER, launcher.directory(project.toFile()));
    }

    @Test
    void filesThatTheUserCannotReadAreSkippedWhateverTheirSize() {
        onHost(
                "mkdir d; echo 1 > d/open; echo 1 > d/small; head -c 300000 /dev/zero > d/large; chmod 0 d/small d/large");
        try (Server limited = serverBoundByPermissions();
                Box own = limited.open()) {
            JsonNode result = own.call("import_files", "paths", List.of("d"));

            assertThat(paths(result.get("skipped"))).containsExactlyInAnyOrder("d/large", "d/small");
            assertThat(result.get("skipped").toString()).contains("is not readable");
            assertThat(own.paths()).containsExactly("d", "d/open");
        }
    }

    @Test
    void aFolderThatTheUserCannotEnterIsSkipped() {
        onHost("mkdir locked; chmod 0 locked");
        try (Server limited = serverBoundByPermissions();
                Box own = limited.open()) {
            own.write("locked/a", "1", "open", "1");

            for (String tool : List.of("export_files", "import_files")) {
                JsonNode result = own.call(tool, "paths", List.of("locked/a", "open"));
                assertThat(paths(result.get("skipped"))).containsExactly("locked/a");
                assertThat(paths(result.get("files"))).containsExactly("open");
            }
        } finally {
            onHost("chmod 700 locked");
        }
    }

    @Test
    void anExportTakesRealNamesAndSkipsWhatItMustNotWrite() {
        String persian = "\u0645\u06CC\u200C\u0631\u0648\u0645.txt";
        box.write("run_10:30.csv", "", persian, "", "\u200C.git/config", "", ".git/HEAD", "", "a\u202Eb", "");
        stdout(box.sh("ln -s /etc/passwd link; mkdir many; touch many/{1..30} $'caf\\351'"));
        JsonNode result = copy("export_files", ".");
        assertThat(paths(result.get("skipped"))).containsExactly(".git", "a\uFFFDb", "caf\uFFFD", "link", "\u200C.git");
        assertThat(result.get("files")).hasSize(20);
        assertThat(result.get("file_count").asInt()).isEqualTo(32);
        assertThat(onHost("LC_ALL=C ls -A")).isEqualTo("many\nrun_10:30.csv\n" + persian + "\n");
    }

    @Test
    void fileCallsHoldWhileAJobChurnsTheWorkspace() {
        box.job("while :; do mkdir -p d/e; echo mine > d/passwd; mkfifo d/pipe; rm -rf d; ln -s /etc d; rm d; done");
        for (int i = 0; i < 60; i++) {
            JsonNode read = box.call("read_file", "path", "d/passwd");
            assertThat(read.path("content").asString("")).isIn("", "mine\n");
            assertThat(List.of(read, box.write("d/pipe", "x"), copy("export_files", "d"))
                            .toString())
                    .doesNotContain("INTERNAL_ERROR", "session_destroyed");
            assertThat(box.call("list_files").get("ok").asBoolean()).isTrue();
        }
        assertThat(onHost("find . -type f -exec cat {} +")).doesNotContain("sandbox:", "root:");
    }

    @Test
    void theHomeFolderIsNoProjectAndTheExportFolderIsMadeOnFirstUse(@TempDir Path home) {
        try (Server atHome = agent(home, home);
                Box own = atHome.open()) {
            assertThat(own.call("import_files", "paths", List.of(".")).toString())
                    .contains("INVALID_REQUEST", "home folder");
            assertThat(atHome.call("list_imports").toString()).contains("home folder");
            assertThat(home.resolve("code-sandbox-exports")).doesNotExist();
            own.write("a", "1");
            assertThat(own.call("export_files", "paths", List.of("a"))
                            .get("location")
                            .asString())
                    .isEqualTo("~/code-sandbox-exports");
            assertThat(home.resolve("code-sandbox-exports/a")).hasContent("1");
        }
    }

    @Test
    void theManualsExampleGivesAPatchThatApplies(@TempDir Path home) throws IOException {
        onHost("""
        mkdir -p node_modules/.bin node_modules/check; echo node_modules > .gitignore; echo TOKEN=1 > .env
        echo '{"scripts": {"test": "check"}}' > package.json; printf '#!/bin/sh\\n' > release.sh
        echo 'exports.mean = xs => xs.reduce((a, b) => a + b) / (xs.length - 1);' > stats.js
        echo "require('assert').equal(require('./stats').mean([1, 2, 3]), 2);" > stats.test.js
        printf '#!/bin/sh\\nexec node --test' > node_modules/check/cli; ln -s ../check/cli node_modules/.bin/check
        chmod +x release.sh node_modules/check/cli
        git init -q; git add . ':!.env'; git -c user.name=test -c user.email=test@example.invalid commit -qm start""");
        try (Server example = agent(project, home)) {
            Transcript.replay("docs/transfers.md", "Example: mend a project", example);
        }
        Path patch = home.resolve("code-sandbox-exports/fix.patch");
        assertThat(Files.readString(patch)).doesNotContain("mode");
        assertThat(onHost("git apply " + patch + "; git diff --name-only; cat stats.js"))
                .startsWith("stats.js\n")
                .endsWith("/ xs.length;\n");
    }
}
