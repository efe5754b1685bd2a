package io.codesandbox.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.transport.DockerHttpClient.Request;
import com.github.dockerjava.transport.DockerHttpClient.Response;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Sends a build to the engine. */
final class Builds {
    static final Duration LIMIT = Duration.ofMinutes(30);
    private static final int KEPT_LINES = 5;

    private Builds() {}

    /** Progress gets each step. The host's network is used because an engine need not have a bridge. */
    static void run(
            Connection engine,
            BuildContext context,
            String tag,
            Map<String, String> arguments,
            Map<String, String> labels,
            boolean useCache,
            Consumer<String> progress)
            throws IOException {
        Map<String, Object> parameters = new TreeMap<>(engine.dialect().buildParameters());
        parameters.putAll(
                Map.of("t", tag, "buildargs", arguments, "labels", labels, "forcerm", true, "nocache", !useCache));
        if (!parameters.containsKey("nsoptions")) {
            parameters.put("networkmode", "host");
        }
        Request request = Request.builder()
                .method(Request.Method.POST)
                .path("/build?" + query(parameters))
                .putHeader("Content-Type", "application/x-tar")
                .bodyBytes(context.tar())
                .build();
        Deque<String> recent = new ArrayDeque<>();
        try (Response response = engine.api().open(request)) {
            Iterator<JsonNode> messages =
                    JsonMapper.shared().readerFor(JsonNode.class).readValues(response.getBody());
            while (messages.hasNext()) {
                JsonNode message = messages.next();
                if (message.hasNonNull("error")) {
                    throw new IOException(
                            message.path("error").asString() + " Its last output: " + String.join(" | ", recent));
                }
                message.path("stream")
                        .asString("")
                        .replaceAll("\u001b\\[\\d*m", "")
                        .lines()
                        .filter(line -> !line.isBlank())
                        .forEach(line -> {
                            if (line.matches("(?i)(\\[\\d+/\\d+] )?step \\d+.*")) {
                                progress.accept(line);
                                recent.clear();
                            } else {
                                recent.add(line);
                            }
                            if (recent.size() > KEPT_LINES) {
                                recent.removeFirst();
                            }
                        });
            }
        }
    }

    private static String query(Map<String, Object> parameters) {
        return parameters.entrySet().stream()
                .map(parameter -> parameter.getKey() + "="
                        + URLEncoder.encode(
                                parameter.getValue() instanceof String text
                                        ? text
                                        : JsonMapper.shared().writeValueAsString(parameter.getValue()),
                                UTF_8))
                .collect(Collectors.joining("&"));
    }
}
