package io.codesandbox.environment;

import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.engine.ImageSteps;
import io.codesandbox.environment.ecosystems.Ecosystem;
import io.codesandbox.environment.ecosystems.InstallerSettings;
import io.codesandbox.environment.ecosystems.Part;
import io.codesandbox.environment.ecosystems.Toolchain;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.Sha256;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Makes one project's image: toolchains, a fetch for each ecosystem, and last the offline install.
 *
 * <p>Only a build can tell what a setup.py requires. The offline step then saves nothing and says what it has learned, and
 * the fetch is done again. So no step with a network ever starts from an image in which a package's install script has run.
 */
final class ImageAssembly implements AutoCloseable {
    private static final int MAX_ROUNDS = 10;
    private static final String NEEDS_COMPILER = "compiler";
    private static final Map<String, String> STAGE = Map.of(Labels.BUILD_STAGE, "true");

    private final ImageSteps steps;
    private final Plan plan;
    private final Progress progress;
    private final Map<String, JsonNode> learned = new TreeMap<>();
    /** The images of fetches, by what each was made from. */
    private final Map<List<Object>, String> fetched = new HashMap<>();
    /** Every image that has been saved without a name, the newest first. */
    private final Deque<String> saved = new ConcurrentLinkedDeque<>();

    ImageAssembly(ImageSteps steps, Plan plan, Progress progress) {
        this.steps = steps;
        this.plan = plan;
        this.progress = progress;
    }

    /** Returns the ID of an image that lasts only if it is given a name before this is closed. */
    String assemble(Map<String, String> labels) {
        String base = steps.base(new ImageBuilder.Listener() {
            @Override
            public void notice(String text) {
                progress.note(text);
            }

            @Override
            public void output(String line, boolean beginsAStep) {
                progress.output(line);
            }
        });
        for (int round = 0; round < MAX_ROUNDS; round++) {
            Map<String, JsonNode> before = Map.copyOf(learned);
            List<String> toolchains = installToolchains(base);
            Map<String, String> all = new TreeMap<>(labels);
            all.putAll(Map.of(Labels.TOOLCHAINS, String.join(" ", toolchains), Labels.BUILD_STAGE, "false"));
            Optional<String> image =
                    fetchAll(toolchains.get(toolchains.size() - 1)).flatMap(fetches -> install(fetches, all));
            if (image.isPresent()) {
                return image.get();
            }
            if (learned.equals(before)) {
                break;
            }
            progress.note("A package has said what else it needs, so that is fetched too");
        }
        throw new SandboxException(
                ErrorCode.INVALID_REQUEST,
                "The builds keep asking for more: " + WorkspacePath.printable(String.join(", ", learned.keySet()))
                        + ". Make a lock file with uv lock, or choose versions that have wheels.");
    }

    /** Returns the names of the layers, from the base up. Each is named after all that is in it, so projects share them. */
    private List<String> installToolchains(String base) {
        Set<Toolchain> wanted =
                new LinkedHashSet<>(learned.containsKey(NEEDS_COMPILER) ? List.of(Toolchain.COMPILER) : List.of());
        wanted.addAll(plan.toolchains());
        List<String> layers = new ArrayList<>(List.of(base));
        for (Toolchain toolchain : wanted) {
            String below = layers.get(layers.size() - 1);
            String name =
                    Labels.TOOLCHAIN_IMAGE + ":" + Sha256.of(below + toolchain).substring(0, 24);
            if (steps.find(name).isEmpty()) {
                progress.begin("Installing " + toolchain.title() + ", which later projects share");
                Map<String, Object> job = job("toolchain", List.of(), plan.settingsForToolchains(), Map.of());
                job.put("toolchain", toolchain);
                StepInput input = new StepInput(job, plan.project(), List.of(), false);
                steps.tag(
                        run(below, ImageSteps.Access.ONLINE_AS_ROOT, "toolchains", input, STAGE)
                                .orElseThrow(),
                        name);
            }
            layers.add(name);
        }
        return layers;
    }

    private Optional<String> fetchAll(String toolchains) {
        Optional<String> image = Optional.of(toolchains);
        for (Map.Entry<Ecosystem, List<Part>> entry : plan.parts().entrySet()) {
            if (!entry.getKey().registry().isEmpty()) {
                image = image.flatMap(below -> fetch(below, entry.getKey(), entry.getValue()));
            }
        }
        return image;
    }

    private Optional<String> fetch(String below, Ecosystem ecosystem, List<Part> parts) {
        Map<String, JsonNode> facts = new TreeMap<>(learned);
        facts.keySet().removeIf(key -> !key.startsWith(ecosystem.id() + " "));
        List<Object> origin = List.of(below, ecosystem.id(), facts);
        if (!fetched.containsKey(origin)) {
            progress.begin("Fetching from " + ecosystem.registry());
            Map<String, Object> job = job("fetch", parts, plan.settingsForFetch(ecosystem), facts);
            // Code that runs during a fetch could spoil a cache for other projects.
            boolean runsCode =
                    ecosystem.codeRunOnline().isPresent() || plan.choices().onlineScripts();
            String cache = ecosystem.id()
                    + (runsCode ? "-" + ProjectImages.idOf(plan.project().root()) : "");
            run(
                            below,
                            ImageSteps.Access.ONLINE,
                            cache,
                            new StepInput(job, plan.project(), manifestsOf(parts), false),
                            STAGE)
                    .ifPresent(image -> fetched.put(origin, image));
        }
        return Optional.ofNullable(fetched.get(origin));
    }

    private Optional<String> install(String below, Map<String, String> labels) {
        List<Part> parts = plan.parts().entrySet().stream()
                .filter(entry -> entry.getKey().installsOffline())
                .flatMap(entry -> entry.getValue().stream())
                .toList();
        boolean online = plan.choices().onlineScripts();
        progress.begin(
                parts.isEmpty() ? "Saving the image" : online ? "Installing, with the network" : "Installing, offline");
        Map<String, Object> job = job("install", parts, plan.settingsForInstall(), learned);
        StepInput input = new StepInput(job, plan.project(), manifestsOf(parts), !parts.isEmpty());
        return run(below, online ? ImageSteps.Access.ONLINE : ImageSteps.Access.OFFLINE, null, input, labels);
    }

    private static Set<String> manifestsOf(List<Part> parts) {
        return parts.stream().flatMap(part -> part.files().stream()).collect(Collectors.toCollection(TreeSet::new));
    }

    /** As containers/environment/recipes/job.py reads it. */
    private Map<String, Object> job(
            String step, List<Part> parts, InstallerSettings settings, Map<String, JsonNode> facts) {
        return new TreeMap<>(Map.of(
                "step", step,
                "parts", parts,
                "groups", plan.choices().groups(),
                "online_scripts", plan.choices().onlineScripts(),
                "environment", ProjectImages.VARIABLES,
                "variables", settings.variables(),
                "settings", settings.files(),
                "certificates", settings.certificates(),
                "learned", facts));
    }

    /** It holds the lock, so that {@link #abandon} learns of an image that was just being saved. */
    private synchronized Optional<String> run(
            String image,
            ImageSteps.Access access,
            @Nullable String cache,
            StepInput input,
            Map<String, String> labels) {
        StepReport report = new StepReport(progress);
        Optional<String> result =
                steps.run(new ImageSteps.Step(image, access, cache, StepInput.COMMAND, input, labels), report);
        result.ifPresentOrElse(saved::push, () -> learned.putAll(report.needs()));
        return result;
    }

    /** For Ctrl-C. */
    void abandon() {
        steps.stop();
        close();
    }

    /** Removes what has not become a part of an image with a name. The engine refuses to remove what has. */
    @Override
    public synchronized void close() {
        for (String id = saved.poll(); id != null; id = saved.poll()) {
            steps.find(id).filter(image -> !image.named()).ifPresent(image -> steps.remove(image.id()));
        }
    }
}
