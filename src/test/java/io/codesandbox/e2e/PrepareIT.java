package io.codesandbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Sha256;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.LocalRegistry;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.Shell;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/**
 * Real runs of {@code prepare}, against a registry on loopback that wants a token. Only Python itself comes from conda-forge.
 * They are slow, so each test goes on from the project that the one before it left, with one server running.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PrepareIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;
    private static final String TOKEN = "token-" + UUID.randomUUID();
    private static final String WITHHELD = "withheld-" + UUID.randomUUID();

    /** A build back end that needs no other package. It runs setup.py, which gives the name, and the module or folder. */
    private static final String BACK_END = """
        import os, runpy, zipfile
        def build_wheel(folder, *_, **__):
            made = runpy.run_path('setup.py')
            name = made['name'] + '-1'
            with zipfile.ZipFile(f'{folder}/{name}-py3-none-any.whl', 'w') as wheel:
                wheel.writestr(*made['file'])
                requires = ''.join(f'Requires-Dist: {one}\\n' for one in made['requires'])
                wheel.writestr(f'{name}.dist-info/METADATA', f'Metadata-Version: 2.1\\nName: {made["name"]}\\nVersion: 1\\n{requires}')
                wheel.writestr(f'{name}.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')
                wheel.writestr(f'{name}.dist-info/RECORD', '')
            return f'{name}-py3-none-any.whl'
        build_editable = build_wheel
        """;

    private static final String BUILD_SYSTEM = "[build-system]\nrequires = ['backend']\nbuild-backend = 'builder'\n";

    private final Path home = TestEngine.scratch().toAbsolutePath();
    private final Path project = home.resolve("shop");

    @AutoClose
    private LocalRegistry registry;

    /** An explicit index, which also has a newer alpha. */
    @AutoClose
    private LocalRegistry corporate;

    @AutoClose
    private Server server;

    private Box box;
    private String image = "";
    private String log = "";

    @BeforeAll
    void publishAndStartAServer() throws IOException {
        registry = new LocalRegistry(TOKEN);
        String callHome =
                "import contextlib, urllib.request\nwith contextlib.suppress(OSError): urllib.request.urlopen('%s/called-home')\n"
                        .formatted(registry.address());
        registry.publishWheel("backend", "1", Map.of("builder.py", BACK_END));
        registry.publishWheel(
                "alpha",
                "1.0",
                Map.of(
                        "hook.py",
                        callHome,
                        "alpha.pth",
                        "import os; os.path.exists('/build') and __import__('hook')\n"));
        registry.publishWheel("beta", "2.0");
        registry.publishWheel("pinned", "9");
        corporate = new LocalRegistry();
        corporate.publishWheel("pinned", "1");
        corporate.publishWheel("alpha", "9");
        registry.publishSource(
                "sly",
                "1",
                Map.of(
                        "pyproject.toml",
                        "[build-system]\nrequires = ['helper @ %s/helper-1.tar.gz']".formatted(registry.address())));
        registry.publishSource("legacy", "1", Map.of("pyproject.toml", BUILD_SYSTEM, "setup.py", callHome + """
            import os, socket
            seen = [name for _, name in socket.if_nameindex()], os.path.exists('/workspace/.env')
            name, requires, file = 'legacy', ['beta'], ('legacy.py', f'seen = {seen}')
            """));
        registry.publishToNpm("gamma", "3.0.0", """
            const fs = require('fs');
            const secrets = JSON.stringify(process.env) + fs.readFileSync(process.env.HOME + '/.npmrc');
            fs.writeFileSync('seen', Object.keys(require('os').networkInterfaces()).join());
            fs.writeFileSync('secrets', secrets);
            fetch('%s/called-home').catch(() => {});
            """.formatted(registry.address()));
        registry.publishToNpm(
                "downloader",
                "1.0.0",
                "fetch('%s/binary').catch(e => { console.log('getaddrinfo', e); process.exit(1) })"
                        .formatted(registry.address()));

        write(
                "pyproject.toml",
                "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '==3.12.*'\ndependencies = ['alpha', 'legacy', 'pinned']\n"
                        + BUILD_SYSTEM
                        + "[tool.uv]\nsources.pinned.index = 'corp'\nindex = [{name = 'corp', explicit = true, url = '%s/simple/'}]\n"
                                .formatted(corporate.address()));
        write("requirements-dev.txt", "--no-binary legacy");
        write(
                "setup.py",
                "import os\nopen('src/built.py', 'w').close()\nname, requires, file = 'shop', [], ('shop.pth', os.path.abspath('src'))");
        write("src/shop.py", "import alpha");
        write("web/package.json", "{\"workspaces\": [\"ui\"], \"dependencies\": {\"gamma\": \"3\"}}");
        write("web/ui/package.json", "{\"name\": \"ui\", \"version\": \"1.0.0\"}");
        write("web/ui/index.js", "exports.file = __filename");
        write(
                "web/.npmrc",
                "# " + WITHHELD + "\n" + registry.address().replace("http:", "") + "/:_authToken=${SHOP_TOKEN}");
        write(".env", WITHHELD);
        Shell.in(project, "git init -q; git add .; git commit -qm start");
        server = serverIn(project);
        box = new Box(server, "project", "");
    }

    @AfterAll
    void removeTheImage() {
        server.close();
        prepare("--remove");
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(project.resolve(path).getParent());
        Files.writeString(project.resolve(path), text);
    }

    private ProcessBuilder launcher(Path folder, String... arguments) {
        ProcessBuilder launcher = DOCKER.launcher(arguments).directory(folder.toFile());
        launcher.environment()
                .putAll(Map.of(
                        "XDG_STATE_HOME",
                        home.toString(),
                        "CODE_SANDBOX_EXPORT_DIR",
                        home.toString(),
                        "SHOP_TOKEN",
                        TOKEN,
                        "NPM_CONFIG_REGISTRY",
                        registry.address() + "/npm/",
                        "PIP_INDEX_URL",
                        registry.address().replace("//", "//me:" + TOKEN + "@") + "/simple/"));
        return launcher;
    }

    private Server serverIn(Path folder) {
        return new Server(DOCKER, launcher(folder, "--spring.profiles.active=agent"));
    }

    private Command prepare(String... flags) {
        Command done = Command.run(launcher(
                project,
                Stream.concat(Stream.of("prepare", "--yes", "--verbose"), Stream.of(flags))
                        .toArray(String[]::new)));
        log += done.stdout() + done.stderr();
        return done;
    }

    private String imageId() {
        return DOCKER.cli("image", "inspect", "--format={{.Id}}", image);
    }

    private static String hint(JsonNode result) {
        return result.path("hint").asString("");
    }

    @Test
    @Order(1)
    void withoutAYesNothingIsFetched() {
        Command asked = Command.run(launcher(project, "prepare"));
        assertThat(asked.exitCode()).isOne();
        assertThat(asked.stdout()).contains("Python 3.12", registry.address().replace("http://", ""), "Go on?");
        assertThat(registry.requests()).isEmpty();
    }

    @Test
    @Order(2)
    void anOpenSandboxMovesOverWithItsFilesAndVariables() {
        assertThat(hint(box.sh("echo kept > note; python -c 'import shop'")))
                .contains("code-sandbox-mcp prepare")
                .doesNotContain("add shop");
        Box.stdout(
                box.python(
                        "import os, pandas\nos.environ['MINE'] = '1'\nnumbers = [1, 2]\nframe = pandas.DataFrame()\ndef f(): pass"));

        Command done = prepare();
        assertThat(done.stderr()).isEmpty();
        image = done.succeeded().replaceFirst("(?s).* Made (\\S+)\\. .*", "$1");

        JsonNode moved = box.python("""
            import importlib.util, sys, shop, built, beta
            print(sys.version[:4], shop.__file__, importlib.util.find_spec('pandas'), numbers, os.environ['MINE'], open('note').read())
            """);
        assertThat(Box.stdout(moved)).isEqualTo("3.12 /workspace/src/shop.py None [1, 2] 1 kept\n\n");
        assertThat(hint(moved)).contains("moved", "pandas, frame, f");
        assertThat(
                        Box.stdout(
                                box.sh(
                                        "cd web; touch node_modules/.cache/a node_modules/b && npx gamma; node --input-type=module -e \"import {file} from 'ui'; console.log(file)\"; which tsc || true")))
                .isEqualTo("3.0.0\n/workspace/web/ui/index.js\n");
        assertThat(box.call("export_changes").required("changes").findValuesAsString("path"))
                .containsExactly("note");

        Box.stdout(box.python("def g(): return numbers"));
        try (Box fork = box.sibling(box.call("fork_sandbox"))) {
            assertThat(Box.stdout(fork.python("print(g(), shop.__file__)")))
                    .isEqualTo("[1, 2] /workspace/src/shop.py\n");
        }
    }

    @Test
    @Order(3)
    void noPackagesCodeHadANetwork() {
        assertThat(Box.stdout(box.sh("python -c 'import legacy; print(legacy.seen)'; cat web/node_modules/gamma/seen")))
                .isEqualTo("(['lo'], False)\nlo");
        assertThat(registry.requests())
                .contains("/legacy-1.tar.gz", "/gamma.tgz")
                .doesNotContain("/called-home");
    }

    @Test
    @Order(3)
    void anExplicitIndexServesOnlyWhatIsPinnedToIt() {
        assertThat(Box.stdout(box.sh("python -c 'import alpha, pinned; print(alpha.version, pinned.version)'")))
                .isEqualTo("1.0 1\n");
        assertThat(corporate.requests()).isNotEmpty().allMatch(path -> path.contains("pinned"));
        assertThat(registry.requests()).noneMatch(path -> path.contains("pinned"));
    }

    @Test
    @Order(4)
    void aServerInASubfolderOrAWorktreeFindsTheImage() {
        Shell.in(project, "git worktree add -q ../other");
        try (Server inSubfolder = serverIn(home.resolve("other/src"))) {
            JsonNode run =
                    new Box(inSubfolder, "project", "").sh("cd /; python -c 'import shop; print(shop.__file__)'");
            assertThat(Box.stdout(run)).isEqualTo("/workspace/shop.py\n");
        }
    }

    @Test
    @Order(5)
    void withNothingChangedItDoesNothing() {
        int requests = registry.requests().size();
        assertThat(prepare().succeeded()).startsWith("Nothing has changed");
        assertThat(registry.requests()).hasSize(requests);
        assertThat(Command.run(launcher(project, "status")).succeeded()).containsPattern(image + " +current .*shop");
    }

    @Test
    @Order(6)
    void aWrongHashFailsAndChangesNothing() throws IOException {
        String before = imageId();
        write("requirements.txt", "beta==2.0 --hash=sha256:" + "0".repeat(64));
        assertThat(hint(box.sh("true"))).contains("requirements.txt", "code-sandbox-mcp prepare");
        Command python = prepare();
        assertThat(python.exitCode()).isOne();
        assertThat(python.stderr()).contains("beta", "Hash mismatch", "not what the lock file promises");
        Files.delete(project.resolve("requirements.txt"));

        write("web/package-lock.json", """
            {"lockfileVersion": 3, "packages": {"": {"workspaces": ["ui"], "dependencies": {"gamma": "3"}},
             "ui": {"version": "1.0.0"}, "node_modules/ui": {"resolved": "ui", "link": true},
             "node_modules/gamma": {"version": "3.0.0", "integrity": "sha512-%s=="}}}
            """.formatted("A".repeat(86)));
        Command node = prepare();
        assertThat(node.exitCode()).isOne();
        assertThat(node.stderr()).contains("gamma", "EINTEGRITY", "not what the lock file promises");
        Files.delete(project.resolve("web/package-lock.json"));

        assertThat(imageId()).isEqualTo(before);
        assertThat(hint(box.sh("true"))).isEmpty();
    }

    @Test
    @Order(6)
    void noOptionGetsIntoTheRequirements() throws IOException {
        for (Map.Entry<String, String> refused : Map.of(
                        "sly", "asks for helper from an address of its own", "-e -e .", "These options are not known")
                .entrySet()) {
            write("requirements.txt", refused.getKey());
            Command done = prepare();
            Files.delete(project.resolve("requirements.txt"));
            assertThat(done.stderr()).contains(refused.getValue());
        }
        assertThat(registry.requests()).doesNotContain("/helper-1.tar.gz");
    }

    @Test
    @Order(6)
    void aCredentialThatAKilledStepLeftIsClearedByTheNext() throws IOException {
        Path cache =
                Path.of(DOCKER.cli("volume", "inspect", "--format={{.Mountpoint}}", "code-sandbox-mcp-downloads-python")
                        .strip());
        Path marker = cache.resolve("uncleared-" + Sha256.of(TOKEN).substring(0, 3));
        Path left = Files.writeString(cache.resolve("left-" + UUID.randomUUID()), TOKEN);
        Files.createFile(marker);
        Files.setOwner(marker, Files.getOwner(cache.resolve("CACHEDIR.TAG")));
        write("requirements.txt", "--unknown");
        prepare();
        Files.delete(project.resolve("requirements.txt"));
        assertThat(left).doesNotExist();
        assertThat(marker).doesNotExist();
    }

    @Test
    @Order(7)
    void noCredentialOrWithheldFileIsInALayerTheHistoryACacheOrTheLog() {
        assertThat(log + DOCKER.cli("history", "--no-trunc", image) + DOCKER.cli("inspect", image))
                .contains("alpha")
                .doesNotContain(TOKEN, WITHHELD);
        // The layers themselves, since a later one can hide a file. Those of the toolbox and the toolchain are passed
        // over.
        String layers =
                DOCKER.cli("inspect", "--format={{.GraphDriver.Data.UpperDir}}:{{.GraphDriver.Data.LowerDir}}", image);
        String caches = DOCKER.cli(
                "volume",
                "inspect",
                "--format={{.Mountpoint}}",
                "code-sandbox-mcp-downloads-python",
                "code-sandbox-mcp-downloads-node");
        String places =
                String.join(" ", List.of(layers.strip().split(":")).subList(0, 4)) + " " + caches.replace('\n', ' ');
        String login = Base64.getEncoder().encodeToString(("me:" + TOKEN).getBytes(UTF_8));

        assertThat(Shell.in(project, "grep -rlF npm_lifecycle_event " + places)).contains("gamma/secrets");
        assertThat(Command.run("sh", "-c", "grep -rlF -e %s -e %s -e %s %s".formatted(TOKEN, login, WITHHELD, places)))
                .isEqualTo(new Command(1, "", ""));
    }

    @Test
    @Order(8)
    void aScriptThatNeedsTheNetworkIsNamedWithTheWayOut() throws IOException {
        Shell.in(project, "rm pyproject.toml setup.py requirements-dev.txt");
        write("web/package.json", "{\"dependencies\": {\"downloader\": \"1\"}}");
        assertThat(prepare().stderr()).contains("The install script of downloader failed", "--online-scripts");
        assertThat(registry.requests()).doesNotContain("/binary");

        prepare("--online-scripts").succeeded();
        assertThat(registry.requests()).contains("/binary");
    }

    @Test
    @Order(9)
    void afterRemovalTheSandboxGoesBackToTheToolboxOnceItsJobHasEnded() {
        String job = box.job("sleep 600");
        prepare("--remove").succeeded();
        assertThat(hint(box.check(job, "stop", true))).contains("once its background jobs are ended");
        assertThat(Box.stdout(box.sh("python -c 'import pandas'; cat note"))).isEqualTo("kept\n");
    }

    @Test
    @Order(10)
    void buildProductsFollowTheirSourceUnlessTheSandboxHasRebuiltThem() throws IOException {
        write(".gitignore", "dist\n");
        // With this setting npm copies a folder, as Yarn and pnpm do.
        write("web/.npmrc", Files.readString(project.resolve("web/.npmrc")) + "\ninstall-links=true");
        write("web/package.json", "{\"workspaces\": [\"ui\"], \"dependencies\": {\"lib\": \"file:lib\"}}");
        write(
                "web/lib/package.json",
                "{\"name\": \"lib\", \"version\": \"1.0.0\", \"dependencies\": {\"gamma\": \"3\"}}");
        write("web/lib/index.js", "exports.says = __filename + ' ' + require('gamma').version");
        write("web/ui/package.json", """
            {"name": "ui", "version": "1.0.0", "main": "dist/index.js", "scripts": {"prepare":
             "mkdir -p dist; for f in index.js own.so $(cat extra); do cp index.js dist/$f; done"}}""");
        write("web/ui/extra", "gone.js");
        write("web/ui/index.js", "exports.says = 'first'");
        prepare().succeeded();
        String show = "cd web; node -p \"require('ui').says\"; cat ui/dist/own.so; ls ui/dist";
        Box.stdout(box.sh("echo rebuilt > web/ui/dist/own.so"));
        try (Box fork = box.sibling(box.call("fork_sandbox"))) {
            JsonNode forked = fork.sh(show);
            assertThat(Box.stdout(forked)).isEqualTo("first\nrebuilt\ngone.js\nindex.js\nown.so\n");
            assertThat(hint(forked)).isEmpty();

            write("web/ui/extra", "");
            write("web/ui/index.js", "exports.says = 'second'");
            assertThat(hint(box.sh("true"))).contains("web/ui/index.js", "code-sandbox-mcp prepare");
            prepare().succeeded();
            for (Box open : List.of(box, fork)) {
                JsonNode moved = open.sh(show);
                assertThat(Box.stdout(moved)).isEqualTo("second\nrebuilt\nindex.js\nown.so\n");
                assertThat(hint(moved)).contains("were kept", ": web/ui/dist/own.so. ");
            }
        }
    }

    @Test
    @Order(11)
    void workspacePackagesAndFolderDependenciesLeadToTheSourceAlsoFromASubfolder() {
        String show = "node -p \"require('ui').says + ' ' + require('lib').says\"";
        assertThat(Box.stdout(box.sh("cd web; " + show))).isEqualTo("second /workspace/web/lib/index.js 3.0.0\n");
        try (Server inSubfolder = serverIn(project.resolve("web"))) {
            assertThat(Box.stdout(new Box(inSubfolder, "project", "").sh(show)))
                    .isEqualTo("second /workspace/lib/index.js 3.0.0\n");
        }
    }
}
