package io.codesandbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.LocalRegistry;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.Shell;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A project for {@code prepare}, with a Python back end and a Node front end, and the registries on loopback that it needs. */
final class ShopProject implements AutoCloseable {
    static final String TOKEN = "token-" + UUID.randomUUID();
    static final String WITHHELD = "withheld-" + UUID.randomUUID();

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

    final Path home = TestEngine.scratch().toAbsolutePath();
    final Path folder = home.resolve("shop");
    private final Path state = TestEngine.scratch().toAbsolutePath();

    /** It wants the token. */
    final LocalRegistry registry = new LocalRegistry(TOKEN);
    /** An explicit index, which also has a newer alpha. */
    final LocalRegistry corporate = new LocalRegistry();

    /** One test JVM at a time has a project, since all runs of {@code prepare} share the engine's download caches. */
    private final FileChannel turn = FileChannel.open(Path.of("target", "shop.lock"), CREATE, WRITE);

    private Server server;

    ShopProject() throws IOException {
        turn.lock();
        publishPackages();
        commitProject();
    }

    private void publishPackages() throws IOException {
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
    }

    private void commitProject() throws IOException {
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
        Shell.in(folder, "git init -q; git add .; git commit -qm start");
    }

    void write(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), text);
    }

    ProcessBuilder launcher(Path workingFolder, String... arguments) {
        ProcessBuilder launcher = TestEngine.DOCKER.launcher(arguments).directory(workingFolder.toFile());
        launcher.environment()
                .putAll(Map.of(
                        "XDG_STATE_HOME",
                        state.toString(),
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

    /** Returns the project sandbox of a server that runs until this is closed. */
    Box startServer() {
        server = serverIn(folder);
        return new Box(server, "project", "");
    }

    Server serverIn(Path workingFolder) {
        return new Server(TestEngine.DOCKER, launcher(workingFolder, "--spring.profiles.active=agent"));
    }

    /** However it ends, its output must show no secret. */
    Command prepare(String... flags) {
        Command done = Command.run(launcher(
                folder,
                Stream.concat(Stream.of("prepare", "--yes", "--verbose"), Stream.of(flags))
                        .toArray(String[]::new)));
        assertThat(done.stdout() + done.stderr()).doesNotContain(TOKEN, WITHHELD);
        return done;
    }

    /** Returns the image's name. */
    String makeImage() {
        Command done = prepare();
        assertThat(done.stderr()).isEmpty();
        assertThat(done.succeeded()).contains("alpha");
        return done.stdout().replaceFirst("(?s).* Made (\\S+)\\. .*", "$1");
    }

    /** The folders of the engine's volumes, with spaces between them. */
    static String downloadCaches() {
        return TestEngine.DOCKER
                .cli(
                        "volume",
                        "inspect",
                        "--format={{.Mountpoint}}",
                        "code-sandbox-mcp-downloads-python",
                        "code-sandbox-mcp-downloads-node")
                .replace('\n', ' ');
    }

    static void assertNoSecretIn(String folders) {
        String login = Base64.getEncoder().encodeToString(("me:" + TOKEN).getBytes(UTF_8));
        assertThat(Command.run("sh", "-c", "grep -rlF -e %s -e %s -e %s %s".formatted(TOKEN, login, WITHHELD, folders)))
                .isEqualTo(new Command(1, "", ""));
    }

    /** Also removes the project's image. */
    @Override
    public void close() throws IOException {
        try (turn;
                registry;
                corporate) {
            try {
                Optional.ofNullable(server).ifPresent(Server::close);
            } finally {
                prepare("--remove");
            }
        }
    }
}
