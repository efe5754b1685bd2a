package io.codesandbox.engine.docker.discovery;

import static io.codesandbox.engine.EngineErrors.unavailable;

import io.codesandbox.config.SandboxProperties.Engine;
import io.codesandbox.config.UserFolders;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Lists the places to look for an engine, best first. Clients drop most variables, so none is needed. */
public final class Endpoints {
    private static final Logger log = LoggerFactory.getLogger(Endpoints.class);

    private final AtomicBoolean warnedOfContext = new AtomicBoolean();
    private final UserFolders user;
    private final Path root;
    private final Engine wanted;
    private final Endpoint ownPodman;

    /** {@code root}: the folder under which system paths are looked for, which is / except in tests. */
    public Endpoints(UserFolders user, Path root, Engine wanted, Endpoint ownPodman) {
        this.user = user;
        this.root = root;
        this.wanted = wanted;
        this.ownPodman = ownPodman;
    }

    /** An engine that the environment names is the only one tried. */
    public List<Endpoint> inOrder() {
        if (!variable("DOCKER_HOST").isEmpty()) {
            boolean tls = !variable("DOCKER_TLS_VERIFY").isEmpty();
            Path certificates = tls ? user.variable("DOCKER_CERT_PATH").orElseGet(this::dockerConfig) : null;
            return List.of(Endpoint.parse("DOCKER_HOST", variable("DOCKER_HOST"), certificates));
        }
        String named = variable("DOCKER_CONTEXT");
        if (!named.isEmpty() && !named.equals("default")) {
            return List.of(context(named)
                    .orElseThrow(() -> unavailable("DOCKER_CONTEXT names no known context. Correct it, or unset it.")));
        }
        List<Endpoint> endpoints = new ArrayList<>();
        if (named.isEmpty()) {
            currentContext().ifPresent(endpoints::add);
        }
        // Podman may serve Docker's socket too, so these are tried whichever engine is wanted.
        endpoints.addAll(dockerPlaces());
        if (wanted != Engine.DOCKER) {
            endpoints.addAll(podmanPlaces());
        }
        return endpoints;
    }

    private List<Endpoint> dockerPlaces() {
        if (user.windows()) {
            return List.of(
                    Endpoint.pipe("Docker", "docker_engine"),
                    Endpoint.pipe("Docker Desktop", "dockerDesktopLinuxEngine"));
        }
        Path home = user.home();
        return List.of(
                Endpoint.socket("Docker", root.resolve("var/run/docker.sock")),
                Endpoint.socket("Docker Desktop", home.resolve(".docker/run/docker.sock")),
                Endpoint.socket("Docker Desktop for Linux", home.resolve(".docker/desktop/docker.sock")),
                Endpoint.socket("rootless Docker", runtimeFolder(user, root).resolve("docker.sock")),
                Endpoint.socket("Colima", home.resolve(".colima/default/docker.sock")),
                Endpoint.socket("Colima", home.resolve(".config/colima/default/docker.sock")),
                Endpoint.socket("OrbStack", home.resolve(".orbstack/run/docker.sock")),
                Endpoint.socket("Rancher Desktop", home.resolve(".rd/docker.sock")));
    }

    private List<Endpoint> podmanPlaces() {
        if (user.windows()) {
            return List.of(Endpoint.pipe("Podman machine", "podman-machine-default"));
        }
        Path machine = user.home().resolve(".local/share/containers/podman/machine");
        // On macOS the JDK finds the user's own temporary folder without TMPDIR.
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        List<Endpoint> endpoints = new ArrayList<>(List.of(
                Endpoint.socket("rootless Podman", runtimeFolder(user, root).resolve("podman/podman.sock")),
                Endpoint.socket("rootful Podman", root.resolve("run/podman/podman.sock")),
                Endpoint.socket("Podman machine", machine.resolve("podman.sock")),
                Endpoint.socket("Podman machine", machine.resolve("qemu/podman.sock"))));
        // Only on macOS: on Linux that folder is shared, and another user could put a socket in it.
        if (System.getProperty("os.name", "").startsWith("Mac")) {
            endpoints.add(
                    Endpoint.socket("Podman machine", temporary.resolve("podman/podman-machine-default-api.sock")));
        }
        endpoints.add(ownPodman);
        return endpoints;
    }

    /** XDG_RUNTIME_DIR, or where systemd puts it. */
    static Path runtimeFolder(UserFolders user, Path root) {
        return user.variable("XDG_RUNTIME_DIR").orElseGet(() -> {
            try {
                return root.resolve("run/user/" + Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
            } catch (IOException | UnsupportedOperationException e) {
                return root.resolve("run/user/unknown");
            }
        });
    }

    private Optional<Endpoint> currentContext() {
        String name = readJson(dockerConfig().resolve("config.json"))
                .path("currentContext")
                .asString("");
        try {
            return context(name);
        } catch (SandboxException unsupportedAddress) {
            if (!warnedOfContext.getAndSet(true)) {
                log.warn("Trying the local engines, because {}", unsupportedAddress.getMessage());
            }
            return Optional.empty();
        }
    }

    private Optional<Endpoint> context(String name) {
        Path contexts = dockerConfig().resolve("contexts");
        String folder = Sha256.of(name);
        String host = readJson(contexts.resolve("meta").resolve(folder).resolve("meta.json"))
                .at("/Endpoints/docker/Host")
                .asString("");
        Path certificates = contexts.resolve("tls").resolve(folder).resolve("docker");
        return host.isEmpty()
                ? Optional.empty()
                : Optional.of(Endpoint.parse(
                        "the Docker context", host, Files.isDirectory(certificates) ? certificates : null));
    }

    private Path dockerConfig() {
        return user.variable("DOCKER_CONFIG").orElseGet(() -> user.home().resolve(".docker"));
    }

    private String variable(String name) {
        return user.variables().getOrDefault(name, "");
    }

    private static JsonNode readJson(Path file) {
        try {
            return JsonMapper.shared().readTree(file);
        } catch (JacksonException absentOrMalformed) {
            return JsonMapper.shared().missingNode();
        }
    }
}
