package io.codesandbox.engine.docker.images;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.exception.DockerException;
import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.engine.ImageSteps;
import io.codesandbox.engine.docker.api.EngineApi;
import io.codesandbox.engine.docker.dialect.PodmanDialect;
import io.codesandbox.engine.docker.discovery.EngineFinder;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.Sha256;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** {@link ImageSteps} on Docker or Podman. A download cache is a volume. */
public final class ContainerSteps implements ImageSteps {
    static final String CACHE_PREFIX = "code-sandbox-mcp-downloads-";

    private static final Duration STEP_LIMIT = Duration.ofHours(1);

    private final EngineFinder finder;
    private final ImageBuilder builder;
    private final Set<StepContainer> started = ConcurrentHashMap.newKeySet();
    private volatile boolean stopped;

    public ContainerSteps(EngineFinder finder, ImageBuilder builder) {
        this.finder = finder;
        this.builder = builder;
    }

    @Override
    public Optional<Image> find(String reference) {
        return finder.query(engine -> LocalImage.find(engine, reference)).map(image -> {
            Map<String, String> labels = new TreeMap<>();
            image.details().at("/Config/Labels").forEachEntry((name, value) -> labels.put(name, value.asString("")));
            boolean named = !ListedImage.of(image.details()).isNameless();
            return new Image(image.id(), named, image.has(LocalImage.builtInLabels(BuiltInImage.TOOLBOX)), labels);
        });
    }

    @Override
    public String base(ImageBuilder.Listener listener) {
        if (finder.query(engine -> LocalImage.builtIn(engine, BuiltInImage.TOOLBOX))
                .isEmpty()) {
            builder.build(BuiltInImage.TOOLBOX, false, listener);
            builder.clearLeftovers();
        }
        BuildContext context = BuildContext.ofRecipe("environment/Dockerfile", Map.of());
        String failure = "The base of the project's image could not be built.";
        return finder.call(BuildRequest.LIMIT, ErrorCode.CONTAINER_UNAVAILABLE, failure, engine -> {
            LocalImage toolbox =
                    LocalImage.builtIn(engine, BuiltInImage.TOOLBOX).orElseThrow();
            String tag = Labels.TOOLCHAIN_IMAGE + ":"
                    + Sha256.of(context.digest() + toolbox.id()).substring(0, 24);
            if (LocalImage.find(engine, tag).isEmpty()) {
                Map<String, String> arguments = Images.standIns(engine, context);
                arguments.put("TOOLBOX_IMAGE", toolbox.id());
                Map<String, String> labels = Map.of(Labels.BUILD_STAGE, "false");
                BuildRequest.run(engine, context, tag, arguments, labels, true, line -> listener.output(line, false));
            }
            return tag;
        });
    }

    @Override
    public Optional<String> run(Step step, Function<String, Verdict> output) {
        return finder.call(STEP_LIMIT, ErrorCode.CONTAINER_UNAVAILABLE, "A step could not be run.", engine -> {
            StepContainer container = new StepContainer(engine, step);
            started.add(container);
            try {
                if (!stopped) {
                    return container.run(output);
                }
            } catch (IOException | DockerException e) {
                if (!stopped) {
                    throw e;
                }
            }
            throw new SandboxException(ErrorCode.INVALID_REQUEST, "It was interrupted.");
        });
    }

    @Override
    public void stop() {
        stopped = true;
        removeContainers();
    }

    private void removeContainers() {
        started.forEach(StepContainer::remove);
        started.clear();
    }

    @Override
    public void tag(String id, String name) {
        int colon = name.lastIndexOf(':') > name.lastIndexOf('/') ? name.lastIndexOf(':') : name.length();
        String query = "repo=" + URLEncoder.encode(name.substring(0, colon), UTF_8) + "&tag="
                + (colon == name.length() ? "latest" : URLEncoder.encode(name.substring(colon + 1), UTF_8));
        finder.call(
                EngineFinder.QUERY_LIMIT,
                ErrorCode.INVALID_REQUEST,
                "The image could not be named " + name + ".",
                engine -> {
                    engine.api()
                            .post("/images/" + id + "/tag?" + query, "application/json", new byte[0])
                            .close();
                    return true;
                });
    }

    @Override
    public boolean remove(String id) {
        removeContainers();
        return finder.call(BuildRequest.LIMIT, engine -> ListedImage.remove(engine, id.replaceFirst("^sha256:", "")));
    }

    /** An engine refuses to take the last name of an image that is in use, unless it is forced. Podman would then end the container. */
    @Override
    public void untag(String name) {
        finder.call(BuildRequest.LIMIT, engine -> {
            if (!ListedImage.remove(engine, name)) {
                if (engine.dialect() instanceof PodmanDialect) {
                    String query = "repo=localhost/" + name.replace(":", "&tag=");
                    engine.api()
                            .post(
                                    EngineApi.LIBPOD + "/images/" + name + "/untag?" + query,
                                    "application/json",
                                    new byte[0])
                            .close();
                } else {
                    engine.api().delete("/images/" + name + "?force=true");
                }
            }
            return true;
        });
    }

    @Override
    public int removeCaches(Predicate<String> names) {
        return finder.call(BuildRequest.LIMIT, engine -> {
            int removed = 0;
            for (JsonNode volume : engine.api().get("/volumes").path("Volumes")) {
                String name = volume.path("Name").asString("");
                if (name.startsWith(CACHE_PREFIX) && names.test(name.substring(CACHE_PREFIX.length()))) {
                    try {
                        engine.api().delete("/volumes/" + name);
                        removed++;
                    } catch (DockerException inUse) {
                        // Another prepare is filling it.
                    }
                }
            }
            return removed;
        });
    }
}
