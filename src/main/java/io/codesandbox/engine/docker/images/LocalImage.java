package io.codesandbox.engine.docker.images;

import io.codesandbox.engine.docker.api.EngineApi;
import io.codesandbox.engine.docker.discovery.ConnectedEngine;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.Labels;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/** An image on the engine, as inspection shows it. */
record LocalImage(String id, JsonNode details) {
    private static final Map<String, String> SOURCE_DIGESTS = new ConcurrentHashMap<>();

    static Optional<LocalImage> find(ConnectedEngine engine, String reference) throws IOException {
        try {
            JsonNode details = engine.api().get("/images/" + reference + "/json");
            String id = details.path("Id").asString("");
            if (!id.matches("sha256:[0-9a-f]{64}")) {
                throw new IOException("the engine gave a malformed image ID");
            }
            return Optional.of(new LocalImage(id, details));
        } catch (RuntimeException e) {
            // 400 is the answer to a malformed name, which no image has.
            if (EngineApi.status(e) == 404 || EngineApi.status(e) == 400) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** A built-in image, if it was built from this server's own sources. */
    static Optional<LocalImage> builtIn(ConnectedEngine engine, BuiltInImage builtIn) throws IOException {
        return find(engine, builtIn.reference()).filter(image -> image.has(builtInLabels(builtIn)));
    }

    static Map<String, String> builtInLabels(BuiltInImage builtIn) {
        return labels(
                builtIn.profileName(),
                SOURCE_DIGESTS.computeIfAbsent(
                        builtIn.id(), unused -> BuildContext.of(builtIn).digest()));
    }

    static Map<String, String> labels(String profile, String source) {
        return Map.of(
                Labels.PROFILE, profile, Labels.RUNTIME_VERSION, Labels.CURRENT_RUNTIME_VERSION, Labels.SOURCE, source);
    }

    boolean has(Map<String, String> labels) {
        JsonNode own = details.at("/Config/Labels");
        return labels.entrySet().stream()
                .allMatch(label ->
                        label.getValue().equals(own.path(label.getKey()).asString("")));
    }

    boolean isLinux() {
        return "linux".equals(details.path("Os").asString(""));
    }

    String architecture() {
        return details.path("Architecture").asString("");
    }

    Map<String, String> environment() {
        Map<String, String> variables = new LinkedHashMap<>();
        for (JsonNode entry : details.at("/Config/Env")) {
            String[] parts = entry.asString("").split("=", 2);
            if (parts.length == 2) {
                variables.put(parts[0], parts[1]);
            }
        }
        return variables;
    }
}
