package io.codesandbox.engine.docker.discovery;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.config.SandboxProperties.Engine;
import io.codesandbox.config.UserFolders;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.support.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only lists places, all of them below a temporary folder; nothing is connected to. */
@DisabledOnOs(OS.WINDOWS)
class EndpointsTest {
    private static final Endpoint OWN_PODMAN = new Endpoint("own", "", Optional::empty, null);

    @TempDir
    Path root;

    private final Map<String, String> variables = new HashMap<>();

    @BeforeEach
    void setFolders() {
        variables.put("HOME", root.resolve("home").toString());
        variables.put("XDG_RUNTIME_DIR", root.resolve("runtime").toString());
    }

    private List<Endpoint> endpoints(Engine wanted) {
        return new Endpoints(new UserFolders(variables, false), root, wanted, OWN_PODMAN).inOrder();
    }

    private List<String> found(Engine wanted) {
        return endpoints(wanted).stream()
                .flatMap(endpoint -> endpoint.address().get().stream())
                .map(address -> Path.of(address.getPath()))
                .filter(path -> path.startsWith(root))
                .map(path -> root.relativize(path).toString())
                .toList();
    }

    private Path file(String name, String content) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), content);
    }

    private void context(String name, String host) throws IOException {
        file(
                "home/.docker/contexts/meta/" + Sha256.of(name) + "/meta.json",
                "{\"Endpoints\":{\"docker\":{\"Host\":\"" + host + "\"}}}");
    }

    @Test
    void dockerComesBeforePodmanAndStartingPodmanComesLast() throws IOException {
        List<String> docker = List.of(
                "var/run/docker.sock",
                "home/.docker/run/docker.sock",
                "runtime/docker.sock",
                "home/.colima/default/docker.sock");
        List<String> all = Stream.concat(
                        docker.stream(), Stream.of("runtime/podman/podman.sock", "run/podman/podman.sock"))
                .toList();
        for (String socket : all) {
            file(socket, "");
        }
        assertThat(found(Engine.AUTO)).isEqualTo(all);
        assertThat(found(Engine.DOCKER)).isEqualTo(docker);
        assertThat(endpoints(Engine.AUTO)).endsWith(OWN_PODMAN);
        assertThat(endpoints(Engine.DOCKER)).doesNotContain(OWN_PODMAN);
    }

    @Test
    void dockerHostIsTheOnlyPlaceEvenWhenNothingIsThere() throws IOException {
        file("var/run/docker.sock", "");
        variables.put("DOCKER_CONTEXT", "unknown");
        variables.put("DOCKER_HOST", "unix://" + root.resolve("my engine.sock"));
        assertThat(endpoints(Engine.AUTO)).extracting(Endpoint::origin).containsExactly("DOCKER_HOST");
        assertThat(found(Engine.AUTO)).isEmpty();
        file("my engine.sock", "");
        assertThat(found(Engine.AUTO)).containsExactly("my engine.sock");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssh://private.invalid", "tcp://private.invalid", "unix://private", "private host"})
    void anUnsupportedDockerHostIsRefusedWithoutBeingQuoted(String host) {
        variables.put("DOCKER_HOST", host);
        assertThat(assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, () -> endpoints(Engine.AUTO)))
                .hasMessageContaining("DOCKER_HOST")
                .hasMessageNotContaining("private");
    }

    @Test
    void theCurrentContextComesFirstAndANamedOneStandsAlone() throws IOException {
        file("var/run/docker.sock", "");
        context("current", "unix://" + file("current.sock", ""));
        context("named", "unix://" + file("named.sock", ""));
        file("home/.docker/config.json", "{\"currentContext\":\"current\"}");
        assertThat(found(Engine.AUTO)).containsExactly("current.sock", "var/run/docker.sock");
        variables.put("DOCKER_CONTEXT", "named");
        assertThat(found(Engine.AUTO)).containsExactly("named.sock");
        variables.put("DOCKER_CONTEXT", "default");
        assertThat(found(Engine.AUTO)).containsExactly("var/run/docker.sock");
        variables.put("DOCKER_CONTEXT", "unknown");
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, () -> endpoints(Engine.AUTO));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{broken", "{\"currentContext\":\"unknown\"}", "{\"currentContext\":\"remote\"}"})
    void anUnusableCurrentContextIsPassedOver(String config) throws IOException {
        file("var/run/docker.sock", "");
        context("remote", "ssh://remote.invalid");
        file("home/.docker/config.json", config);
        assertThat(found(Engine.AUTO)).containsExactly("var/run/docker.sock");
    }

    @Test
    void windowsLooksForNamedPipes() {
        var user = new UserFolders(Map.of("USERPROFILE", root.toString()), true);
        assertThat(new Endpoints(user, root, Engine.AUTO, OWN_PODMAN).inOrder())
                .extracting(Endpoint::origin)
                .containsExactly("Docker", "Docker Desktop", "Podman machine");
    }

    @Test
    void aPipeIsAbsentOnlyIfOpeningItSaysSo(@TempDir Path pipes) throws IOException {
        assertThat(Endpoint.isPresent(pipes.resolve("absent"))).isFalse();
        assertThat(Endpoint.isPresent(Files.createFile(pipes.resolve("free")))).isTrue();
        assertThat(Endpoint.isPresent(Files.createDirectory(pipes.resolve("cannot be opened"))))
                .isTrue();
    }
}
