package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.hint;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Shell;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** What {@code prepare} fetches, and how it fails. Runs are slow, so each test goes on from the project that the last one left. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PrepareIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    @AutoClose
    private ShopProject shop;

    private Box box;
    private String image = "";

    @BeforeAll
    void startAServer() throws IOException {
        shop = new ShopProject();
        box = shop.startServer();
    }

    private String imageId() {
        return DOCKER.cli("image", "inspect", "--format={{.Id}}", image);
    }

    @Test
    @Order(1)
    void withoutAYesNothingIsFetched() {
        Command asked = Command.run(shop.launcher(shop.folder, "prepare"));
        assertThat(asked.exitCode()).isOne();
        assertThat(asked.stdout())
                .contains("Python 3.12", shop.registry.address().replace("http://", ""), "Go on?");
        assertThat(shop.registry.requests()).isEmpty();
    }

    @Test
    @Order(2)
    void noPackagesCodeHadANetwork() {
        image = shop.makeImage();
        assertThat(Box.stdout(box.sh("python -c 'import legacy; print(legacy.seen)'; cat web/node_modules/gamma/seen")))
                .isEqualTo("(['lo'], False)\nlo");
        assertThat(shop.registry.requests())
                .contains("/legacy-1.tar.gz", "/gamma.tgz")
                .doesNotContain("/called-home");
    }

    @Test
    @Order(3)
    void anExplicitIndexServesOnlyWhatIsPinnedToIt() {
        assertThat(Box.stdout(box.sh("python -c 'import alpha, pinned; print(alpha.version, pinned.version)'")))
                .isEqualTo("1.0 1\n");
        assertThat(shop.corporate.requests()).isNotEmpty().allMatch(path -> path.contains("pinned"));
        assertThat(shop.registry.requests()).noneMatch(path -> path.contains("pinned"));
    }

    @Test
    @Order(3)
    void withNothingChangedItDoesNothing() {
        int requests = shop.registry.requests().size();
        assertThat(shop.prepare().succeeded()).startsWith("Nothing has changed");
        assertThat(shop.registry.requests()).hasSize(requests);
        assertThat(Command.run(shop.launcher(shop.folder, "status")).succeeded())
                .containsPattern(image + " +current .*shop");
    }

    @Test
    @Order(4)
    void aWrongHashFailsAndChangesNothing() throws IOException {
        String before = imageId();
        shop.write("requirements.txt", "beta==2.0 --hash=sha256:" + "0".repeat(64));
        assertThat(hint(box.sh("true"))).contains("requirements.txt", "code-sandbox-mcp prepare");
        Command python = shop.prepare();
        assertThat(python.exitCode()).isOne();
        assertThat(python.stderr()).contains("beta", "Hash mismatch", "not what the lock file promises");
        Files.delete(shop.folder.resolve("requirements.txt"));

        shop.write("web/package-lock.json", """
            {"lockfileVersion": 3, "packages": {"": {"workspaces": ["ui"], "dependencies": {"gamma": "3"}},
             "ui": {"version": "1.0.0"}, "node_modules/ui": {"resolved": "ui", "link": true},
             "node_modules/gamma": {"version": "3.0.0", "integrity": "sha512-%s=="}}}
            """.formatted("A".repeat(86)));
        Command node = shop.prepare();
        assertThat(node.exitCode()).isOne();
        assertThat(node.stderr()).contains("gamma", "EINTEGRITY", "not what the lock file promises");
        Files.delete(shop.folder.resolve("web/package-lock.json"));

        assertThat(imageId()).isEqualTo(before);
        assertThat(hint(box.sh("true"))).isEmpty();
    }

    @Test
    @Order(4)
    void noOptionGetsIntoTheRequirements() throws IOException {
        for (Map.Entry<String, String> refused : Map.of(
                        "sly", "asks for helper from an address of its own", "-e -e .", "These options are not known")
                .entrySet()) {
            shop.write("requirements.txt", refused.getKey());
            Command done = shop.prepare();
            Files.delete(shop.folder.resolve("requirements.txt"));
            assertThat(done.stderr()).contains(refused.getValue());
        }
        assertThat(shop.registry.requests()).doesNotContain("/helper-1.tar.gz");
    }

    @Test
    @Order(4)
    void ctrlCLeavesNothingHalfMade() throws Exception {
        String before = imageId();
        shop.write("requirements.txt", "beta");
        try (ServerSocket silentIndex = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ProcessBuilder launcher = shop.launcher(shop.folder, "prepare", "--yes");
            launcher.environment().put("PIP_INDEX_URL", "http://127.0.0.1:" + silentIndex.getLocalPort() + "/simple/");
            // What is started in the background inherits that SIGINT is ignored.
            launcher.command(Stream.concat(Stream.of("env", "--default-signal=INT"), launcher.command().stream())
                    .toList());
            Process prepare = launcher.start();
            silentIndex.setSoTimeout(120_000);
            try (Socket request = silentIndex.accept()) {
                assertThat(request.getInputStream().readNBytes(3)).asString().isEqualTo("GET");
                assertThat(runningSteps()).hasSize(1);
                Command.run("kill", "-INT", Long.toString(prepare.pid())).succeeded();
                assertThat(prepare.waitFor(60, TimeUnit.SECONDS)).isTrue();
            } finally {
                prepare.destroyForcibly();
            }
            assertThat(prepare.exitValue()).isNotZero();
        } finally {
            Files.delete(shop.folder.resolve("requirements.txt"));
        }
        assertThat(runningSteps()).isEmpty();
        assertThat(imageId()).isEqualTo(before);
        assertThat(shop.prepare().succeeded()).startsWith("Nothing has changed");
    }

    private static List<String> runningSteps() {
        return DOCKER.cli("ps", "--all", "--quiet", "--filter=name=code-sandbox-prepare-")
                .lines()
                .toList();
    }

    @Test
    @Order(5)
    void theFailedRunsLeftNoSecretInACache() {
        ShopProject.assertNoSecretIn(ShopProject.downloadCaches());
    }

    @Test
    @Order(6)
    void aScriptThatNeedsTheNetworkIsNamedWithTheWayOut() throws IOException {
        Shell.in(shop.folder, "rm pyproject.toml setup.py requirements-dev.txt");
        shop.write("web/package.json", "{\"dependencies\": {\"downloader\": \"1\"}}");
        assertThat(shop.prepare().stderr()).contains("The install script of downloader failed", "--online-scripts");
        assertThat(shop.registry.requests()).doesNotContain("/binary");

        shop.prepare("--online-scripts").succeeded();
        assertThat(shop.registry.requests()).contains("/binary");
    }
}
