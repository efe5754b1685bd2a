package io.codesandbox.environment;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.config.UserFolders;
import io.codesandbox.environment.ecosystems.Part;
import io.codesandbox.environment.ecosystems.ProjectFiles;
import io.codesandbox.model.SandboxException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
    @TempDir
    Path top;

    private Path project;
    private final Map<String, String> variables = new HashMap<>();

    @BeforeEach
    void makeFolders() throws IOException {
        project = Files.createDirectory(top.toRealPath().resolve("shop"));
        variables.put("HOME", Files.createDirectory(top.resolve("home")).toString());
    }

    /** Paths and contents, in turn. */
    private Plan plan(String... files) throws IOException {
        for (int i = 0; i < files.length; i += 2) {
            Files.createDirectories(project.resolve(files[i]).getParent());
            Files.writeString(project.resolve(files[i]), files[i + 1]);
        }
        return new Preparation(null, List.of(".npmrc", ".env*", "secrets.txt"), new UserFolders(variables, false))
                .plan(project, List.of(), false);
    }

    private static List<Part> parts(Plan plan) {
        return plan.parts().values().stream().flatMap(List::stream).toList();
    }

    private static List<String> packages(Plan plan) {
        return plan.toolchains().stream()
                .map(toolchain -> toolchain.packages().get(0))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
        pyproject.toml  ; [project]\\nrequires-python = ">=3.10"             ; python=3.13
        pyproject.toml  ; [project]\\nrequires-python = "==3.11.*"           ; python=3.11
        pyproject.toml  ; [project]\\r\\nrequires-python = '>=3.9, <3.12'    ; python=3.11
        pyproject.toml  ; [project]\\nrequires-python = "~=3.10.2"           ; python=3.10
        pyproject.toml  ; [project]\\nrequires-python = ">=3.14"             ; python=3.14
        pyproject.toml  ; [project]\\nrequires-python = "==3.12.4"           ; python=3.12.4
        pyproject.toml  ; [tool.poetry.dependencies]\\npython = "~3.12"      ; python=3.12
        setup.py        ; setup(python_requires=">=3.8,!=3.13.*")            ; python=3.12
        environment.yml ; dependencies:\\n  - python=3.10\\n  - python-docx  ; python=3.10
        package.json    ; {"engines": {"node": "^12.17.0 || >=16"}}          ;
        package.json    ; {"engines": {"node": "18 - 20"}}                   ; nodejs=20
        package.json    ; {"engines": {"node": ">=24.1"}}                    ; nodejs=24
        package.json    ; {"packageManager": "pnpm@10.2.0+sha512.ab"}        ; pnpm@10.2.0
        package.json    ; {"packageManager": "yarn@4.1.0"}                   ; @yarnpkg/cli-dist@4.1.0
        go.mod          ; go 1.15                                            ; gcc go-nocgo=1.26
        go.mod          ; go 1.30.2                                          ; gcc go-nocgo=1.30
        Cargo.toml      ; [package]                                          ; gcc rust
        pom.xml         ; <source>1.8</source>                               ; openjdk=17
        pom.xml         ; <java.version>21</java.version>                    ; openjdk=21
        CMakeLists.txt  ; project(a C)                                       ; gcc
        """)
    void aManifestChoosesItsToolchains(String name, String text, String expected) throws IOException {
        assertThat(String.join(" ", packages(plan(name, text.translateEscapes()))))
                .isEqualTo(requireNonNullElse(expected, ""));
    }

    @Test
    void aVersionFileWinsEvenIfGitIgnoresIt() throws IOException {
        Plan plan = plan(
                "requirements.txt",
                "",
                "package.json",
                "{}",
                ".python-version",
                "\uFEFF3.12\r\n",
                ".nvmrc",
                "v20.11.1\n",
                ".gitignore",
                ".python-version\n");
        assertThat(packages(plan)).containsExactly("nodejs=20.11.1", "python=3.12");
    }

    @Test
    void aMixedProjectHasAPartForEachInstallerAndNoneForItsExamples() throws IOException {
        Plan plan = plan(
                "pyproject.toml", "[tool.ruff]",
                "api/pyproject.toml", "[project]",
                "api/uv.lock", "",
                "web/package.json", "{\"workspaces\": [\"packages/*\"]}",
                "web/yarn.lock", "",
                "web/packages/ui/package.json", "{\"dependencies\": {}}",
                "examples/demo/package.json", "{\"dependencies\": {}}",
                "docs/requirements.txt", "sphinx",
                "Makefile", "test:");
        assertThat(parts(plan))
                .extracting(part -> part.installer() + " " + part.files())
                .containsExactly(
                        "yarn [web/package.json, web/packages/ui/package.json, web/yarn.lock]",
                        "uv.lock [api/pyproject.toml, api/uv.lock]");
    }

    @Test
    void theNetworkedStageGetsWhatManifestsNameAndNothingThatIsWithheld() throws IOException {
        Plan plan = plan(
                "requirements.txt",
                "-r pins/base.txt\n-r secrets.txt\n./wheels/a-1-py3-none-any.whl\n-e ./lib\n# see main.py",
                "pins/base.txt",
                "",
                "secrets.txt",
                "",
                "wheels/a-1-py3-none-any.whl",
                "",
                "wheels/other.whl",
                "",
                "lib/pyproject.toml",
                "[project]",
                "lib/lib.py",
                "",
                "main.py",
                "",
                ".env",
                "");
        assertThat(parts(plan).get(0).files())
                .containsExactly(
                        "lib/pyproject.toml", "pins/base.txt", "requirements.txt", "wheels/a-1-py3-none-any.whl");
        assertThat(plan.project().all()).contains("main.py").doesNotContain(".env", "secrets.txt");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aLinkIsNoWayToAFileOfTheUsers() throws IOException {
        Path outside = Files.writeString(top.resolve("outside"), "registry=http://outside.example");
        Files.createSymbolicLink(project.resolve("requirements.txt"), outside);
        Files.createSymbolicLink(project.resolve(".npmrc"), outside);
        Plan plan = plan("package.json", "{}");
        assertThat(parts(plan)).extracting(Part::ecosystem).containsExactly("node");
        assertThat(plan.describe().toString()).doesNotContain("outside");
    }

    @Test
    void thePlanNamesHostsButNoLoginAndInstallScriptsGetNeither() throws IOException {
        variables.putAll(
                Map.of("PIP_INDEX_URL", "https://me:hunter2@pip.example:8443/simple", "TOKEN", "t0ken", "OTHER", "x"));
        Plan plan = plan(
                "pyproject.toml",
                        "[project]\n[project.urls]\nSource = \"https://home.example\"\nChat = \"https://chat.example\"\n\n[[tool.uv.index]]\nurl = \"https://wheels.example\"",
                "package.json", "{\n\"homepage\": \"https://home.example\"\n}",
                ".npmrc", "@us:registry=https://npm.example/\n//npm.example/:_authToken=${TOKEN}\nignore-scripts=true");

        assertThat(String.join("\n", plan.describe()))
                .contains("npm.example", "pip.example:8443", "wheels.example", "offline")
                .doesNotContain("hunter2", "t0ken", "home.example");
        assertThat(plan.settingsForFetch(plan.parts().keySet().iterator().next())
                        .files()
                        .get("/.npmrc"))
                .contains("=t0ken");
        assertThat(plan.settingsForToolchains().files().toString()).doesNotContain("npm.example");
        assertThat(plan.settingsForInstall().files()).isEqualTo(Map.of("/.npmrc", "ignore-scripts=true"));
        assertThat(plan.settingsForInstall().variables()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        pyproject.toml | [project]\\n[[tool.uv.index]]\\nurl="https://other.example/simple"
        pyproject.toml | [project]\\n[[tool.uv.index]]\\n"url" = "https://other.example/rust-lang/crates"
        pyproject.toml | [project]\\n[tool.uv]\\nindex = [{ name = "corp", url = "https://other.example" }]
        pyproject.toml | [project]\\n[[tool.uv.index]]\\nurl = "https://other.example?@host.example"
        pyproject.toml | [project]\\n[[tool.uv.index]]\\nurl = "https:\\\\x2F/\\\\U0000006Fther.example"
        .npmrc         | <!--\\nregistry=https://other.example/\\n-->
        .npmrc         | # a\\fregistry = "https://other.example/" ; ours\\nproxy=false
        .yarnrc.yml    | npmScopes: {a: {b: " #", npmRegistryServer: "https://other.example"}}
        """)
    void thePlanNamesAHostHoweverItIsWritten(String name, String text) throws IOException {
        assertThat(String.join(
                        "\n",
                        plan("package.json", "{}", name, text.translateEscapes())
                                .describe()))
                .contains("other.example");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        .npmrc      | registry=https:other.example/
        .npmrc      | @us:registry=https://other.example\\@host.example/
        .npmrc      | https-proxy=other.example:8080
        .yarnrc.yml | npmScopes: {us: {npmRegistryServer: "https:other.example"}}
        """)
    void aProjectsRegistryMustBeAPlainAddress(String name, String text) {
        assertThatThrownBy(() -> plan("package.json", "{}", name, text).describe())
                .hasMessageContainingAll(name, "plain address");
    }

    @Test
    void thePlanSaysThatMavenRunsPlugInsOnline() throws IOException {
        assertThat(plan("pom.xml", "<project/>").describe()).anyMatch(line -> line.contains("plug-ins"));
    }

    @Test
    void onlyManifestsAndCompiledSourcesChangeThePlan() throws IOException {
        String first = plan("setup.py", "", "fast.c", "", "slow.py", "").digest();
        assertThat(plan("slow.py", "edited").digest()).isEqualTo(first);
        String second = plan("fast.c", "edited").digest();
        assertThat(List.of(first, second, plan("requirements.txt", "six").digest()))
                .doesNotHaveDuplicates();
    }

    @Test
    void aGroupThatDoesNotExistIsRefused() throws IOException {
        ProjectFiles files =
                plan("pyproject.toml", "[dependency-groups]\ndocs_auto = []").project();
        UserFolders user = new UserFolders(variables, false);
        assertThat(new Plan(files, new PrepareChoices(List.of("docs-auto"), false), user).describe())
                .anyMatch(line -> line.endsWith("docs-auto"));
        assertThatThrownBy(() -> new Plan(files, new PrepareChoices(List.of("dcos"), false), user))
                .hasMessageContaining("named dcos");
    }

    @Test
    void aRequirementsFileFromPowerShellIsRead() throws IOException {
        Files.writeString(project.resolve("requirements.txt"), "\uFEFFsix\r\n", StandardCharsets.UTF_16LE);
        assertThat(plan().project().text("requirements.txt")).isEqualTo("six\r\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
        notes.md       ; hello                                 ; Name the project's top folder
        package.json   ; {"a": 1,}                             ; package.json is not valid JSON
        package.json   ; {"engines": {"node": "<10"}}          ; asks for Node.js <10
        pyproject.toml ; [project]\\nrequires-python = "<3"    ; asks for Python <3
        """)
    void aRefusalNamesItsCause(String name, String text, String expected) {
        assertThatThrownBy(() -> plan(name, text.translateEscapes()))
                .isInstanceOf(SandboxException.class)
                .hasMessageContaining(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        prepare     ; tsc                              ; ui/src/index.ts      ; true
        postinstall ; husky && node build.js           ; ui/build.js          ; true
        prepare     ; tsc                              ; tsconfig.base.json   ; true
        prepare     ; tsc                              ; ui/src/index.test.ts ; false
        prepare     ; tsc                              ; other/index.ts       ; false
        build       ; tsc                              ; ui/src/index.ts      ; false
        prepare     ; husky install || true            ; ui/src/index.ts      ; false
        postinstall ; patch-package && prisma generate ; ui/src/index.ts      ; false
        postinstall ; patch-package                    ; patches/a+1.0.patch  ; true
        test        ; jest                             ; prisma/schema.prisma ; true
        """)
    void whatANodeInstallScriptMayBuildFromIsWatched(String script, String command, String file, boolean watched)
            throws IOException {
        String manifest = "{\"scripts\": {\"%s\": \"%s\"}}".formatted(script, command);
        Plan plan = plan("package.json", "{\"workspaces\": [\"ui\"]}", "ui/package.json", manifest, file, "first");
        String before = plan.digest();
        assertThat(plan.manifests().digests().containsKey(file)).isEqualTo(watched);
        assertThat(plan(file, "second").digest().equals(before)).isEqualTo(!watched);
    }

    @ParameterizedTest
    @CsvSource({"''", "web/"})
    void yarnsPatchesAndFolderDependenciesAreSent(String folder) throws IOException {
        String manifest = """
            {"dependencies": {"a": "patch:a@npm%3A1.0.0#~/.yarn/patches/a.patch", "lib": "file:lib"}}""";
        String patch = folder + ".yarn/patches/a.patch";
        String library = folder + "lib/package.json";
        assertThat(parts(plan(folder + "package.json", manifest, patch, "", library, "{}"))
                        .get(0)
                        .files())
                .containsExactly(patch, library, folder + "package.json");
    }
}
