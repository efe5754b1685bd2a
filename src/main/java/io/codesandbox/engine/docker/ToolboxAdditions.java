package io.codesandbox.engine.docker;

import static java.util.Objects.requireNonNull;

import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.model.AddedPackage.Registry;
import io.codesandbox.model.Additions;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.Sha256;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Images of the toolbox with the user's packages on top. Each is named after its list and its sources, so a build
 * never replaces an image that is in use, and an upgrade never finds one of the old toolbox.
 */
final class ToolboxAdditions {

    /**
     * The label by which a list's images are found. Its value is the end of the tag. The recipe also puts it on the stage
     * that the build leaves as its cache.
     */
    private static final String ADDITIONS = Labels.PREFIX + "additions";

    private static final String BASE = Labels.PREFIX + "base";

    /** How containers/toolbox/add-packages begins the line that names what it could not add. */
    private static final String REFUSAL = "toolbox: could not add ";

    private static final Pattern ENGINE_CHATTER = Pattern.compile(
            " ?--+> .*|Removing intermediate .*|Successfully (built|tagged) .*|.*COMMIT .*|(sha256:)?[0-9a-f]{64}");

    private record Plan(Additions additions, BuildContext context, String id) {
        static Plan of(Additions additions) {
            Map<String, String> lists = new TreeMap<>();
            for (Registry registry : Registry.values()) {
                lists.put(
                        registry.id() + ".txt",
                        additions.packages().stream()
                                .filter(added -> added.registry() == registry)
                                .map(added -> added.spec() + "\n")
                                .collect(Collectors.joining()));
            }
            BuildContext context = BuildContext.ofRecipe("toolbox/Dockerfile.additions", lists);
            String sources = context.digest()
                    + LocalImage.builtInLabels(BuiltInImage.TOOLBOX).get(Labels.SOURCE);
            return new Plan(
                    additions,
                    context,
                    additions.listId() + "-" + Sha256.of(sources).substring(0, 16));
        }

        String tag() {
            return BuiltInImage.TOOLBOX.reference() + "-" + id;
        }

        Optional<LocalImage> find(ConnectedEngine engine) throws IOException {
            return LocalImage.find(engine, tag()).filter(image -> image.has(Map.of(ADDITIONS, id)));
        }
    }

    private final EngineFinder finder;
    private volatile @Nullable Plan lastResolved;

    ToolboxAdditions(EngineFinder finder) {
        this.finder = finder;
    }

    ContainerEngine.Image resolve(Additions additions) {
        Plan last = lastResolved;
        Plan plan = last != null && last.additions().equals(additions) ? last : Plan.of(additions);
        lastResolved = plan;
        return finder.call(
                        DockerEngine.QUERY_LIMIT, ErrorCode.CONTAINER_UNAVAILABLE, DockerEngine.NO_ANSWER, plan::find)
                .map(image -> new ContainerEngine.Image(image.id(), Map.of()))
                .orElseThrow(() -> {
                    finder.forget();
                    return new SandboxException(
                            ErrorCode.CONTAINER_UNAVAILABLE,
                            "The toolbox has not been built with the packages that packages.txt now lists. Ask the user to run: code-sandbox-mcp setup toolbox");
                });
    }

    String build(Additions additions, boolean evenIfCurrent, Consumer<String> progress) {
        Plan plan = Plan.of(additions);
        return finder.call(
                BuildRequest.LIMIT, ErrorCode.CONTAINER_UNAVAILABLE, "Adding the packages failed.", engine -> {
                    String base = LocalImage.builtIn(engine, BuiltInImage.TOOLBOX)
                            .orElseThrow(() -> Images.missing(BuiltInImage.TOOLBOX))
                            .id();
                    Map<String, String> labels = Map.of(ADDITIONS, plan.id(), BASE, base);
                    if (evenIfCurrent
                            || plan.find(engine)
                                    .filter(image -> image.has(labels))
                                    .isEmpty()) {
                        Map<String, String> arguments = Images.standIns(engine, plan.context());
                        arguments.putAll(mirrors(System.getenv()));
                        arguments.putAll(Map.of("TOOLBOX_IMAGE", base, "ADDITIONS", plan.id()));
                        run(engine, plan, arguments, labels, !evenIfCurrent, progress);
                    }
                    return plan.tag();
                });
    }

    private static void run(
            ConnectedEngine engine,
            Plan plan,
            Map<String, String> arguments,
            Map<String, String> labels,
            boolean useCache,
            Consumer<String> progress)
            throws IOException {
        AtomicReference<String> refusal = new AtomicReference<>("");
        try {
            BuildRequest.run(engine, plan.context(), plan.tag(), arguments, labels, useCache, line -> {
                if (line.startsWith(REFUSAL)) {
                    refusal.set("Could not add " + line.substring(REFUSAL.length()));
                } else if (!BuildRequest.isStep(line)
                        && !ENGINE_CHATTER.matcher(line).matches()) {
                    progress.accept(line);
                }
            });
        } catch (IOException e) {
            String reason = requireNonNull(refusal.get());
            if (reason.isEmpty()) {
                throw e;
            }
            throw new SandboxException(ErrorCode.INVALID_REQUEST, reason);
        }
        if (plan.find(engine).isEmpty()) {
            throw new IOException("the build made no image");
        }
    }

    /** The user's own indexes, from the variables that pip and npm read. */
    private static Map<String, String> mirrors(Map<String, String> environment) {
        Map<String, String> mirrors = new TreeMap<>();
        for (String name : List.of("PIP_INDEX_URL", "npm_config_registry", "NPM_CONFIG_REGISTRY")) {
            Optional.ofNullable(environment.get(name))
                    .ifPresent(address -> mirrors.put(name.toUpperCase(Locale.ROOT), address));
        }
        return mirrors;
    }

    /** The value of {@link #ADDITIONS} on the image of that list. */
    static String idOf(Additions additions) {
        return Plan.of(additions).id();
    }

    void removeEarlier(Additions current) {
        String keep = idOf(current);
        finder.call(BuildRequest.LIMIT, ErrorCode.CONTAINER_UNAVAILABLE, DockerEngine.NO_ANSWER, engine -> {
            for (ListedImage image : ListedImage.all(engine)) {
                String id = image.label(ADDITIONS);
                if (id.startsWith(current.listId() + "-") && !id.equals(keep) && hasNoTagOfTheUsers(image, id)) {
                    ListedImage.remove(engine, image.id());
                }
            }
            return true;
        });
    }

    /** An image that the user has tagged for a registry, or built on ours, has our label too. */
    private static boolean hasNoTagOfTheUsers(ListedImage image, String id) {
        return image.tags().stream()
                .allMatch(tag -> tag.matches(
                        "((localhost|docker\\.io/library)/)?code-sandbox-mcp-toolbox:.*-" + Pattern.quote(id)));
    }
}
