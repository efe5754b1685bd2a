package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Sizes;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** How the packaged server takes its settings. */
class SettingsIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            code-sandbox.max-sessions: 0    | CODE_SANDBOX_MAX_SESSIONS
            code-sandbox.max-sessions: many | must be a whole number
            code-sandbox.max-sesions: 2     | Unknown setting: code-sandbox.max-sesions
            code-sandbox: [                 | not valid YAML
            """)
    void aBadSettingsFileStopsTheStartWithOneLine(String content, String complaint) throws IOException {
        ProcessBuilder launcher = DOCKER.launcher();
        writeSettings(launcher, content);
        Command result = Command.run(launcher);
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stdout()).isEmpty();
        assertThat(result.stderr()).contains(complaint).hasLineCount(1);
    }

    @Test
    void variablesForAnotherJavaProgramChangeNothing() throws IOException {
        ProcessBuilder launcher = DOCKER.launcher();
        writeSettings(launcher, "spring.profiles.active: Strict");
        launcher.environment()
                .putAll(Map.of(
                        "SPRING_CONFIG_NAME",
                        "shop",
                        "SPRING_MAIN_LAZY_INITIALIZATION",
                        "true",
                        "SPRING_PROFILES_ACTIVE",
                        "production",
                        "JAVA_TOOL_OPTIONS",
                        "-XX:+UseG1GC"));
        try (Server server = new Server(DOCKER, launcher)) {
            assertThat(DOCKER.inspect(server.open().container())
                            .at("/HostConfig/Memory")
                            .asLong())
                    .isEqualTo(256 * Sizes.MIB);
            assertThat(server.finish()).contains("SPRING_PROFILES_ACTIVE names production");
        }
    }

    @Test
    void aBusyPortIsNamed() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Command result = Command.run(
                    DOCKER.launcher("--spring.profiles.active=dev", "--server.port=" + taken.getLocalPort()));

            assertThat(result.exitCode()).isEqualTo(2);
            assertThat(result.stderr()).contains("Port " + taken.getLocalPort() + " is in use", "--server.port");
        }
    }

    @Test
    void theWorkingDirectoryConfiguresNothingAndStdoutStaysClean() throws IOException {
        Path checkout = TestEngine.scratch();
        Files.writeString(checkout.resolve("application.properties"), "code-sandbox.max-sessions=0");
        Files.writeString(
                Files.createDirectory(checkout.resolve("config")).resolve("application.yaml"),
                "code-sandbox.max-sessions: 0");
        ProcessBuilder launcher = DOCKER.launcher("--logging.level.root=trace").directory(checkout.toFile());
        launcher.environment().put("DEBUG", "true");
        try (Server server = new Server(DOCKER, launcher)) {
            assertThat(Box.stdout(server.call("run_js_code", "code", "console.log('canary')")))
                    .isEqualTo("canary\n");
            assertThat(server.finish()).doesNotContain("canary");
            assertThat(server.otherLines()).isEmpty();
        }
    }

    @Test
    void nothingOfTheKubernetesEngineIsLoadedUnlessItIsAskedFor() throws IOException {
        Path loaded = TestEngine.scratch().resolve("classes.txt");
        ProcessBuilder launcher = DOCKER.launcher();
        launcher.environment().remove("CODE_SANDBOX_ENGINE");
        launcher.command(TestEngine.JAVA, "-Xlog:class+load:file=" + loaded, "-jar", TestEngine.JAR.toString());
        try (Server server = new Server(DOCKER, launcher)) {
            Box.stdout(server.call("run_js_code", "code", ""));
        }

        assertThat(Files.readAllLines(loaded))
                .anyMatch(line -> line.contains("DockerEngine"))
                .noneMatch(line -> line.contains("io.fabric8") || line.contains("engine.kubernetes"));
    }

    @Test
    void variablesOverrideTheUsersFileWhichOverridesAProfile() throws IOException {
        ProcessBuilder launcher = DOCKER.launcher("--spring.profiles.active=strict");
        writeSettings(launcher, "code-sandbox: {idle-timeout: 77, max-sessions: 7}");
        launcher.environment().put("CODE_SANDBOX_MAX_SESSIONS", "9");
        try (Server server = new Server(DOCKER, launcher);
                Box box = server.open()) {
            assertThat(server.await(server.send("tools/list", Map.of())).toString())
                    .contains("lasts 300 s", "idle for 77 s", "At most 9 can");
            assertThat(DOCKER.inspect(box.container()).at("/HostConfig/Memory").asLong())
                    .isEqualTo(256L << 20);
        }
    }

    @Test
    void theDevProfileServesHealthButNotMcp() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try (Server server = new Server(DOCKER, "--spring.profiles.active=dev,workbench", "--server.port=" + port);
                Box box = server.open()) {
            assertThat(box.js("for (;;);", "timeout_seconds", 1).has("session_destroyed"))
                    .isFalse();
            JsonNode health =
                    JsonMapper.shared().readTree(get(port, "/actuator/health").body());
            assertThat(health.get("status").asString()).isEqualTo("UP");
            JsonNode details = health.at("/components/sandbox/details");
            assertThat(details.get("engine").asString()).startsWith("Docker ");
            assertThat(details.at("/images/python-offline").asString()).isEqualTo("ready");
            assertThat(details.get("sessions").asInt()).isEqualTo(1);
            assertThat(details.get("pendingRemovals").asInt()).isZero();
            assertThat(box.call("read_file", "path", "absent").get("ok").asBoolean())
                    .isFalse();
            assertThat(metric(port, "sandbox.sessions", "VALUE")).isEqualTo(1);
            assertThat(metric(port, "sandbox.pool.spares", "VALUE")).isZero();
            assertThat(metric(port, "sandbox.calls", "COUNT")).isEqualTo(4);
            assertThat(metric(port, "sandbox.calls?tag=result:FILE_NOT_FOUND", "COUNT"))
                    .isEqualTo(1);
            assertThat(metric(port, "sandbox.calls?tag=tool:run_javascript", "TOTAL_TIME"))
                    .isGreaterThanOrEqualTo(1);
            assertThat(metric(port, "sandbox.calls.percentile?tag=tool:run_javascript&tag=phi:0.99", "VALUE"))
                    .isPositive();
            for (String path : List.of("/mcp", "/sse", "/actuator/env")) {
                assertThat(get(port, path).statusCode()).as(path).isEqualTo(404);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--server.address=0.0.0.0", "--management.server.port=0"})
    void theDevProfileListensOnLoopbackOnly(String flag) {
        Command result = Command.run(DOCKER.launcher("--spring.profiles.active=dev", flag));
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains("server.address must be a loopback address");
    }

    private static double metric(int port, String query, String statistic) throws Exception {
        return JsonMapper.shared()
                .readTree(get(port, "/actuator/metrics/" + query).body())
                .required("measurements")
                .valueStream()
                .filter(measurement -> measurement.get("statistic").asString().equals(statistic))
                .findFirst()
                .orElseThrow()
                .get("value")
                .asDouble();
    }

    private static HttpResponse<String> get(int port, String path) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    private static void writeSettings(ProcessBuilder launcher, String content) throws IOException {
        Path folder = Files.createDirectory(Path.of(launcher.environment().get("XDG_CONFIG_HOME"), "code-sandbox-mcp"));
        Files.writeString(folder.resolve("application.yaml"), content);
    }
}
