package io.codesandbox.engine.docker.images;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.exception.DockerException;
import io.codesandbox.engine.ImageSteps;
import io.codesandbox.engine.SandboxLayout;
import io.codesandbox.engine.docker.api.AttachStream;
import io.codesandbox.engine.docker.api.AttachedStdout;
import io.codesandbox.engine.docker.api.EngineApi;
import io.codesandbox.engine.docker.dialect.PodmanDialect;
import io.codesandbox.engine.docker.discovery.ConnectedEngine;
import io.codesandbox.support.Sizes;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** The container of one of {@link ImageSteps}' steps. The engine removes it when its connection closes. */
final class StepContainer {
    /** By it an image without a name is known as ours. Unlike a label, it is not passed on to one that is built on it. */
    static final String COMMENT = "code-sandbox-mcp prepare";

    private static final int MAX_LINE = Sizes.MIB;
    private static final int MAX_PROCESSES = 4096;
    private static final int SECONDS_TO_CLEAR_CACHE = 10;
    private static final String IN_MEMORY = "rw,exec,nosuid,nodev";
    private static final String USER = SandboxLayout.ID + ":" + SandboxLayout.ID;

    private final ConnectedEngine engine;
    private final ImageSteps.Step step;
    private final String name = "code-sandbox-prepare-" + UUID.randomUUID();

    StepContainer(ConnectedEngine engine, ImageSteps.Step step) {
        this.engine = engine;
        this.step = step;
    }

    Optional<String> run(Function<String, ImageSteps.Verdict> output) throws IOException {
        Optional<String> saved = Optional.empty();
        try {
            engine.api().post("/containers/create?name=" + name, specification());
            requireNetworkAsAsked();
            AttachStream stream =
                    engine.api().attach("/containers/" + name + "/attach?stream=1&stdin=1&stdout=1&stderr=1");
            try {
                engine.api().commands().startContainerCmd(name).exec();
                saved = follow(stream, output) == ImageSteps.Verdict.SAVE ? Optional.of(commit()) : saved;
                return saved;
            } finally {
                stream.close();
            }
        } finally {
            // Deleting a step's files takes seconds, so after a success the engine does it while the next step runs.
            if (saved.isEmpty()) {
                remove();
            }
        }
    }

    private Map<String, Object> specification() {
        boolean asRoot = step.access() == ImageSteps.Access.ONLINE_AS_ROOT;
        // runc gives a tmpfs the mode of the folder below it, so the user must own it. Podman refuses uid=.
        String own = IN_MEMORY + (engine.dialect() instanceof PodmanDialect ? ",U" : ",uid=" + SandboxLayout.ID);
        Map<String, String> inMemory =
                new TreeMap<>(Map.of("/build", own, SandboxLayout.TMP, own, SandboxLayout.WORKSPACE, own));
        Map<String, Object> host = new TreeMap<>(engine.dialect().stepParameters());
        if (step.cache() == null) {
            inMemory.put("/cache", own);
        } else {
            host.put("Binds", List.of(ContainerSteps.CACHE_PREFIX + step.cache() + ":/cache"));
        }
        if (step.access() == ImageSteps.Access.OFFLINE) {
            host.put("NetworkMode", "none");
        }
        host.putAll(Map.of(
                "AutoRemove",
                true,
                "Init",
                false,
                "Tmpfs",
                inMemory,
                "CapDrop",
                asRoot ? List.of() : List.of("ALL"),
                "PidsLimit",
                MAX_PROCESSES,
                "LogConfig",
                Map.of("Type", "none")));
        Map<String, Object> container = new TreeMap<>(Map.of(
                "Image", step.image(),
                "Entrypoint", step.command(),
                "User", asRoot ? "0:0" : USER,
                "Labels", step.labels(),
                "HostConfig", host));
        List.of("OpenStdin", "StdinOnce", "AttachStdin", "AttachStdout", "AttachStderr")
                .forEach(flag -> container.put(flag, true));
        return container;
    }

    private void requireNetworkAsAsked() throws IOException {
        JsonNode network = engine.api().get("/containers/" + name + "/json").at("/HostConfig/NetworkMode");
        if (step.access() == ImageSteps.Access.OFFLINE && !network.asString("").equals("none")) {
            throw new IOException("the engine would give the install scripts a network");
        }
    }

    private ImageSteps.Verdict follow(AttachStream stream, Function<String, ImageSteps.Verdict> output)
            throws IOException {
        step.input().writeTo(stream.stdin());
        stream.stdin().flush();
        InputStream lines = new BufferedInputStream(new AttachedStdout(stream.frames()));
        ImageSteps.Verdict verdict = ImageSteps.Verdict.GO_ON;
        while (verdict == ImageSteps.Verdict.GO_ON) {
            verdict = output.apply(readLine(lines));
        }
        return verdict;
    }

    private static String readLine(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            for (int next = in.read(); next != '\n' && line.size() < MAX_LINE; next = in.read()) {
                if (next < 0) {
                    throw new EOFException();
                }
                line.write(next);
            }
        } catch (EOFException e) {
            throw new IOException("its container ended early, as one does when the engine runs out of memory");
        }
        return line.toString(UTF_8);
    }

    /** Podman's Docker API cuts each change at its spaces. */
    private String commit() throws IOException {
        StringBuilder path = new StringBuilder(
                engine.dialect() instanceof PodmanDialect ? EngineApi.LIBPOD + "/commit?format=docker&" : "/commit?");
        path.append("container=").append(name).append("&comment=").append(URLEncoder.encode(COMMENT, UTF_8));
        for (String change : List.of("USER " + USER, "ENTRYPOINT [\"" + SandboxLayout.SUPERVISOR + "\"]")) {
            path.append("&changes=").append(URLEncoder.encode(change, UTF_8));
        }
        String id = engine.api().post(path.toString(), Map.of()).path("Id").asString("");
        return LocalImage.find(engine, id)
                .orElseThrow(() -> new IOException("the engine saved no image"))
                .id();
    }

    /** It returns once the container is gone, so that its image and its cache are free. */
    void remove() {
        try {
            engine.api()
                    .post("/containers/" + name + "/stop?t=" + SECONDS_TO_CLEAR_CACHE, "application/json", new byte[0])
                    .close();
        } catch (IOException | DockerException ended) {
            // It is removed by force in any case.
        }
        try {
            engine.api().delete("/containers/" + name + "?force=true");
        } catch (IOException | DockerException removingItself) {
            try {
                engine.api().post("/containers/" + name + "/wait?condition=removed", Map.of());
            } catch (IOException | DockerException gone) {
                // That is what was wanted.
            }
        }
    }
}
