package io.codesandbox.engine.docker.images;

import io.codesandbox.engine.docker.discovery.ConnectedEngine;
import io.codesandbox.model.Labels;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What this process's builds leave without a name. It goes by their output, so another build's stages are safe. */
final class BuildLeftovers {
    /** How Docker and Podman name the image that a step has made. */
    private static final Pattern STEP_RESULT = Pattern.compile(" ?--+> ([0-9a-f]{11,64})");

    private final Set<String> stageIdStarts = ConcurrentHashMap.newKeySet();
    private final Set<String> replaced = ConcurrentHashMap.newKeySet();

    /** Before a build takes the tag over. */
    void noteReplaced(ConnectedEngine engine, String tag) throws IOException {
        LocalImage.find(engine, tag).ifPresent(image -> replaced.add(image.id()));
    }

    void noteOutput(String line) {
        Matcher result = STEP_RESULT.matcher(line);
        if (result.matches()) {
            stageIdStarts.add("sha256:" + result.group(1));
        }
    }

    /** Returns how many images went. */
    int clear(ConnectedEngine engine) throws IOException {
        int removed = 0;
        for (ListedImage image : ListedImage.all(engine)) {
            if (image.isNameless()
                    && (replaced.contains(image.id()) || isStage(image))
                    && ListedImage.remove(engine, image.id())) {
                removed++;
            }
        }
        return removed;
    }

    /** The output also names the base images, which lack the label. */
    private boolean isStage(ListedImage image) {
        return image.label(Labels.BUILD_STAGE).equals("true")
                && stageIdStarts.stream().anyMatch(image.id()::startsWith);
    }
}
