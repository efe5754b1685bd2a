package io.codesandbox.engine.docker.images;

import com.github.dockerjava.api.exception.DockerException;
import io.codesandbox.engine.ImageStore;
import io.codesandbox.engine.docker.discovery.ConnectedEngine;
import io.codesandbox.engine.docker.discovery.EngineFinder;
import io.codesandbox.model.Additions;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.Labels;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Tells our images from the user's. A label is not enough, since an image that is built on ours inherits it. So one
 * with a name must have both our label and a tag as we make them, and one without must end in a step of ours.
 */
public final class OwnImages implements ImageStore {
    private static final Pattern OUR_TAG = Pattern.compile(
            "(?:(?:localhost|docker\\.io/library)/)?code-sandbox-mcp-"
                    + "(?:derived:[0-9a-f]{24}|(?<image>javascript|python|toolbox):(?<version>\\d+\\.\\d+\\.\\d+)(?:-(?<additions>[0-9a-f]+-[0-9a-f]{16}))?)");

    private static final Pattern PREPARED_TAG = Pattern.compile(
            "(?:(?:localhost|docker\\.io/library)/)?(?<name>code-sandbox-mcp-(?<kind>project|toolchain):[0-9a-f]{24})");

    /** The last step of each of our builds but their stages, which have a label of their own. */
    private static final Pattern OUR_LAST_STEP = Pattern.compile("LABEL .*io\\.code-sandbox-mcp\\.");

    private static final int SHORT_ID = "sha256:".length() + 12;

    private final EngineFinder finder;

    public OwnImages(EngineFinder finder) {
        this.finder = finder;
    }

    @Override
    public List<Stored> list(Additions listed) {
        return finder.call(BuildRequest.LIMIT, engine -> {
            List<Stored> ours = new ArrayList<>();
            List<ListedImage> all = ListedImage.all(engine);
            Set<String> toolchainsInUse = all.stream()
                    .filter(image -> !image.isNameless() && !folderIsGone(image))
                    .flatMap(image -> Stream.of(image.label(Labels.TOOLCHAINS).split(" ", -1)))
                    .collect(Collectors.toSet());
            for (ListedImage image : all) {
                for (String tag : image.tags()) {
                    Matcher parts = OUR_TAG.matcher(tag);
                    if (parts.matches() && !image.label(Labels.SOURCE).isEmpty()) {
                        ours.add(new Stored(tag, image.bytes(), standing(parts, image, listed)));
                    }
                    Matcher prepared = PREPARED_TAG.matcher(tag);
                    if (prepared.matches() && !image.label(Labels.SOURCE).isEmpty()) {
                        ours.add(prepared(prepared, image, toolchainsInUse));
                    }
                }
                if (image.isNameless() && isOurs(engine, image)) {
                    ours.add(new Stored(image.id().substring(0, SHORT_ID), image.bytes(), Standing.LEFTOVER));
                }
            }
            // Podman lists an image once for each of its tags.
            return ours.stream()
                    .distinct()
                    .sorted(Comparator.comparing(Stored::standing).thenComparing(Stored::name))
                    .toList();
        });
    }

    private static Standing standing(Matcher tag, ListedImage image, Additions listed) {
        if (tag.group("image") == null) {
            return Standing.DERIVED;
        }
        Standing ofRelease = standing(
                image,
                tag.group("version"),
                BuiltInImage.named(tag.group("image")).orElseThrow());
        if (ofRelease != Standing.CURRENT) {
            return ofRelease;
        }
        String additions = tag.group("additions");
        if (additions == null || additions.equals(ToolboxAdditions.idOf(listed))) {
            return Standing.CURRENT;
        }
        return additions.startsWith(listed.listId() + "-") ? Standing.OUTDATED : Standing.OTHER;
    }

    private static Standing standing(ListedImage image, String version, BuiltInImage builtIn) {
        int age = ModuleDescriptor.Version.parse(Labels.CURRENT_RUNTIME_VERSION)
                .compareTo(ModuleDescriptor.Version.parse(version));
        if (age < 0) {
            return Standing.OTHER;
        }
        String source = LocalImage.builtInLabels(builtIn).get(Labels.SOURCE);
        return age == 0 && image.label(Labels.SOURCE).equals(source) ? Standing.CURRENT : Standing.OUTDATED;
    }

    /** What {@code prepare} makes has the labels of the toolbox below it. */
    private static Stored prepared(Matcher tag, ListedImage image, Set<String> toolchainsInUse) {
        String version = image.label(Labels.RUNTIME_VERSION);
        Standing standing =
                version.matches("\\d+\\.\\d+\\.\\d+") ? standing(image, version, BuiltInImage.TOOLBOX) : Standing.OTHER;
        if (tag.group("kind").equals("project")) {
            return new Stored(
                    tag.group(),
                    image.bytes(),
                    folderIsGone(image) ? Standing.ORPHANED : standing,
                    image.label(Labels.PROJECT));
        }
        boolean unused = standing == Standing.CURRENT && !toolchainsInUse.contains(tag.group("name"));
        return new Stored(tag.group(), image.bytes(), unused ? Standing.DERIVED : standing);
    }

    /** A folder that this user may not look for is not known to be gone. */
    private static boolean folderIsGone(ListedImage image) {
        try {
            return Files.notExists(Path.of(image.label(Labels.PROJECT)));
        } catch (InvalidPathException ofAnotherSystem) {
            return false;
        }
    }

    private static boolean isOurs(ConnectedEngine engine, ListedImage nameless) throws IOException {
        if (nameless.label(Labels.BUILD_STAGE).equals("true")) {
            return true;
        }
        try {
            JsonNode history = engine.api().get("/images/" + nameless.id() + "/history");
            return history.at("/0/Comment").asString("").equals(StepContainer.COMMENT)
                    || OUR_LAST_STEP
                            .matcher(history.at("/0/CreatedBy").asString(""))
                            .find();
        } catch (DockerException removedMeanwhile) {
            return false;
        }
    }

    @Override
    public boolean remove(Stored image) {
        return finder.call(
                BuildRequest.LIMIT,
                engine -> ListedImage.remove(engine, image.name().replaceFirst("^sha256:", "")));
    }
}
