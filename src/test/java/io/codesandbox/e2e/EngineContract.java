package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.codesandbox.config.Profiles;
import io.codesandbox.config.SettingsConfiguration;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.docker.DockerConfiguration;
import io.codesandbox.model.Language;
import io.codesandbox.model.Profile;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.JsonNode;

/** What must hold on every engine, checked on real containers. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class EngineContract {
    private Server server;

    abstract TestEngine engine();

    @BeforeAll
    void startServer() {
        ProcessBuilder launcher = engine().launcher("--pass-through-env", "PASSED");
        launcher.environment()
                .putAll(Map.of("PASSED", "canary-passed", "HOST_ONLY", "canary-host", "http_proxy", "canary-proxy"));
        server = new Server(engine(), launcher);
    }

    @AfterAll
    void theLogHoldsNoSecretsOrContainerIds() {
        if (server != null) {
            assertThat(server.finish()).doesNotContain("canary", "\tat ").doesNotContainPattern("[0-9a-f]{12}");
        }
    }

    @Test
    void aSandboxIsHardened() {
        try (Box box = server.open()) {
            Isolation.assertSeenByTheEngine(engine().inspect(box.container()));
            Isolation.assertSeenByTheProgram(box);
        }
    }

    @Test
    void theImagesHoldOnlyTheirInterpreter() {
        assertThat(stdout(server.call("run_js_code", "code", """
                const fs = require('fs');
                console.log(['/bin', '/sbin', '/usr/bin', '/usr/sbin', '/usr/local/bin', '/usr/local/lib/node_modules']
                  .filter(fs.existsSync).flatMap(dir => fs.readdirSync(dir)).join())"""))).isEqualTo("node\n");
        assertThat(stdout(server.call("run_python_code", "code", """
                import glob, importlib.util as u
                print(sorted(glob.glob('/bin/*') + glob.glob('/usr/*bin/*')), u.find_spec('pip'), u.find_spec('ensurepip'))""")))
                .isEqualTo(
                        "['/usr/bin/python', '/usr/bin/python3', '/usr/bin/python3.13', '/usr/sbin/ldconfig'] None None\n");
    }

    @Test
    void programsGetAFixedEnvironmentAndOnlyOneShotsGetPassedVariables() {
        String show = "console.log(Object.keys(process.env).sort().join(), process.env.PASSED)";
        try (Box box = server.open()) {
            assertThat(stdout(box.js(show))).isEqualTo("HOME,LANG,PATH,TMPDIR undefined\n");
        }
        Set<String> before = engine().containers();
        int run = server.start("run_js_code", "code", show + "; setTimeout(() => {}, 4000)");
        String container = await().until(
                        () -> engine().containers().stream()
                                .filter(id -> !before.contains(id))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
        assertThat(engine().inspect(container).toString()).doesNotContain("canary-passed", "canary-host");
        assertThat(stdout(server.payload(run))).isEqualTo("HOME,LANG,PASSED,PATH,TMPDIR canary-passed\n");
        engine().awaitGone(container);
    }

    @Test
    void aProgramReachesItsOwnServerByName() {
        assertThat(stdout(server.call("run_js_code", "code", """
                const server = require('http').createServer((q, r) => r.end('hi')).listen(8080);
                console.log(await (await fetch('http://localhost:8080')).text());
                server.closeAllConnections(); server.close();"""))).isEqualTo("hi\n");
    }

    @Test
    void theSupervisorIsOutOfReach() {
        try (Box box = server.open()) {
            assertThat(stdout(box.js("""
                    for (const signal of ['SIGSTOP', 'SIGTERM', 'SIGKILL', 'SIGSEGV', 'SIGCHLD']) process.kill(1, signal);
                    for (const path of ['fd/0', 'fd/1', 'mem', 'environ', 'oom_score_adj']) {
                      try { fs.openSync('/proc/1/' + path, 'r+'); console.log(path) } catch {}
                    }
                    console.log(fs.readFileSync('/proc/self/oom_score_adj', 'utf8').trim());"""))).isEqualTo("1000\n");
            assertThat(box.isAlive()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Buffer.alloc(1 << 25, 1)", "new Array(1e6).fill(Math.random())"})
    void runningOutOfMemoryIsNamedAndKeepsTheSession(String allocation) {
        try (Box box = server.open()) {
            JsonNode run = box.js("console.log('before'); const kept = []; for (;;) kept.push(" + allocation + ")");
            assertThat(run.path("termination_reason").asString()).as("%s", run).isEqualTo("OUT_OF_MEMORY");
            assertThat(run.get("stdout").asString()).isEqualTo("before\n");
            JsonNode killed = box.js("process.kill(process.pid, 'SIGKILL')");
            assertThat(killed.get("exit_code").asInt()).isEqualTo(137);
            assertThat(killed.has("termination_reason")).isFalse();
        }
    }

    @Test
    void theProcessLimitHoldsAndEveryProcessIsGoneAfterTheRun() {
        try (Box box = server.open("python-offline")) {
            box.write(
                    "fork.py",
                    """
                    import os, time
                    count = 0
                    try:
                        while count < 500:
                            if os.fork() == 0:
                                os.setsid()
                                time.sleep(600)
                            count += 1
                    except BlockingIOError:
                        print(count)
                    """,
                    "count.py",
                    "import os; print(sum(name.isdigit() for name in os.listdir('/proc')))");
            assertThat(stdout(box.call("run_python", "entrypoint", "fork.py"))).isEqualTo("126\n");
            assertThat(stdout(box.call("run_python", "entrypoint", "count.py"))).isEqualTo("2\n");
        }
    }

    @Test
    void aTimeoutReturnsTheOutputAndRemovesTheContainer() {
        try (Box box = server.open()) {
            JsonNode run = box.js(
                    "console.log('x'.repeat(300000)); for (;;);", "timeout_seconds", 3, "max_output_bytes", 1 << 20);
            assertThat(run.get("exit_code").asInt()).isEqualTo(124);
            assertThat(run.get("stdout").asString()).hasSize(300_001);
            assertThat(run.get("session_destroyed").asBoolean()).isTrue();
            assertThat(engine().containers()).doesNotContain(box.container());
        }
    }

    @Test
    void aLiveInterpreterOutlivesAFileRun() {
        try (Box box = server.open()) {
            stdout(box.call(
                    "run_js_code", "code", "const kept = require('fs').readFileSync(0, 'utf8')", "stdin", "given"));
            assertThat(stdout(box.js("console.log('file')"))).isEqualTo("file\n");
            assertThat(stdout(box.call("run_js_code", "code", "kept"))).isEqualTo("'given'\n");
        }
    }

    @Test
    void aContainerRemovedFromOutsideGivesACodedError() {
        try (Box box = server.open()) {
            engine().cli("kill", box.container());
            JsonNode result = box.call("list_files");
            assertThat(code(result)).isEqualTo("CONTAINER_UNAVAILABLE");
            assertThat(result.get("session_destroyed").asBoolean()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"EOF", "SIGTERM", "SIGKILL"})
    void nothingOutlivesTheServer(String stop) throws Exception {
        try (Server owner = new Server(engine())) {
            Box box = owner.open();
            box.startJs("setInterval(() => {}, 100)");
            List<ProcessHandle> helpers = owner.process().descendants().toList();
            switch (stop) {
                case "EOF" -> owner.process().getOutputStream().close();
                case "SIGTERM" -> owner.process().toHandle().destroy();
                default -> owner.process().toHandle().destroyForcibly();
            }
            assertThat(owner.process().waitFor(30, TimeUnit.SECONDS)).isTrue();
            engine().awaitGone(box.container());
            // A process that has ended but is not yet collected has no command.
            await().until(() ->
                    helpers.stream().noneMatch(helper -> helper.info().command().isPresent()));
        }
    }

    @Test
    void aContainerEndsAtItsLifetimeWhileItsOwnerIsAttachedButSilent() {
        withEngine((containers, image, profile) -> {
            String name = "code-sandbox-test-" + UUID.randomUUID();
            Duration lifetime = Duration.ofSeconds(4);
            var streams = containers.start(new ContainerEngine.Launch(
                    name, image, profile.resources(), lifetime, Instant.now().plus(lifetime)));
            try (Closeable held = streams.connection()) {
                JsonNode container = engine().inspect(name);
                assertThat(container.at("/State/Running").asBoolean()).isTrue();
                engine().awaitGone(container.get("Id").asString());
            }
            containers.remove(name); // absent counts as removed
        });
    }

    @Test
    void aNewServerSweepsWhatIsAbandonedAndSparesAPeer() {
        try (Box peer = server.open()) {
            String expired = engine().cli(
                            "create",
                            "--network=none",
                            "--label=io.code-sandbox-mcp.managed=true",
                            "--label=io.code-sandbox-mcp.expires-at=1000",
                            Language.JAVASCRIPT.builtInImage())
                    .strip();
            try (Server newcomer = new Server(engine())) {
                engine().awaitGone(expired);
            }
            assertThat(peer.isAlive()).isTrue();
        }
    }

    @Test
    void aCustomImageGetsTheFullHardeningWhateverItDeclares() throws IOException {
        Path dockerfile = Files.writeString(
                TestEngine.scratch().resolve("Dockerfile"), """
                FROM %s
                USER root
                COPY Dockerfile /data/kept.txt
                COPY Dockerfile /workspace/hidden.txt
                ENV OWN=setting
                VOLUME /data
                EXPOSE 80
                HEALTHCHECK --interval=1s CMD ["node", "-e", "1"]
                ENTRYPOINT ["node", "-e", "console.log('own entrypoint')"]
                """.formatted(Language.JAVASCRIPT.builtInImage()));
        String image = "localhost/code-sandbox-mcp-test-declares:1";
        // Podman's default image format has no health checks.
        engine().cli(
                        "build",
                        engine() == TestEngine.PODMAN ? "--format=docker" : "--quiet",
                        "-t",
                        image,
                        dockerfile.getParent().toString());
        try (Server owner = new Server(
                        engine(),
                        "--code-sandbox.profiles.own.image=" + image,
                        "--code-sandbox.profiles.own.language=javascript");
                Box box = owner.open("own")) {
            assertThat(box.paths()).isEmpty();
            Isolation.assertSeenByTheEngine(engine().inspect(box.container()));
            Isolation.assertSeenByTheProgram(box);
            assertThat(stdout(box.js("console.log(process.env.OWN, fs.readdirSync('/data').join())")))
                    .isEqualTo("setting kept.txt\n");
        }
    }

    @Test
    void aMissingImageOrRuntimeIsRefused() {
        try (Server owner = new Server(engine(), "--code-sandbox.runtime=absent")) {
            JsonNode refused = owner.call("create_sandbox");
            assertThat(code(refused)).isEqualTo("CONTAINER_UNAVAILABLE");
            assertThat(refused.at("/error/message").asString()).contains("CODE_SANDBOX_RUNTIME");
        }
        withEngine((containers, image, profile) -> {
            Profile absent = new Profile("absent", Language.PYTHON, "localhost/absent:1", "", profile.resources());
            assertThatThrownBy(() -> containers.resolve(absent)).hasMessageContaining("never pulls");
        });
    }

    private interface EngineWork {
        void run(ContainerEngine containers, ContainerEngine.Image image, Profile profile) throws Exception;
    }

    private void withEngine(EngineWork work) {
        new ApplicationContextRunner()
                .withUserConfiguration(SettingsConfiguration.class, DockerConfiguration.class)
                .withPropertyValues("code-sandbox.engine=" + engine().program())
                .run(context -> {
                    ContainerEngine containers = context.getBean(ContainerEngine.class);
                    Profile profile = context.getBean(Profiles.class).named(null);
                    work.run(containers, containers.resolve(profile), profile);
                });
    }
}
