package io.codesandbox.engine.docker.images;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.transport.DockerHttpClient.Response;
import io.codesandbox.engine.docker.discovery.ConnectedEngine;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Sends a build to the engine. */
final class BuildRequest {
    static final Duration LIMIT = Duration.ofMinutes(30);
    private static final int KEPT_LINES = 5;
    private static final int MAX_LINE = 8192;
    private static final Pattern STEP = Pattern.compile("(?i)(\\[\\d+/\\d+] )?step \\d+.*");
    private static final Pattern LOOPBACK = Pattern.compile("(^|[/@])(localhost|127\\.[\\d.]+|\\[::1])([:/]|$)");

    private BuildRequest() {}

    /** Whether a line of output is the engine's announcement of a step. */
    static boolean isStep(String line) {
        return STEP.matcher(line).matches();
    }

    /** Returns the image. {@code output} gets each line that the engine or a step prints. */
    static LocalImage run(
            ConnectedEngine engine,
            BuildContext context,
            String tag,
            Map<String, String> arguments,
            Map<String, String> labels,
            boolean useCache,
            Consumer<String> output)
            throws IOException {
        Map<String, Object> parameters = new TreeMap<>(engine.dialect().buildParameters());
        Map<String, String> allArguments =
                proxies(System.getenv(), System.getProperty("os.name", "").equals("Linux"));
        allArguments.putAll(arguments);
        parameters.putAll(
                Map.of("t", tag, "buildargs", allArguments, "labels", labels, "forcerm", true, "nocache", !useCache));

        Deque<String> recent = new ArrayDeque<>();
        Consumer<String> lines = text -> printable(text).forEach(line -> {
            output.accept(line);
            if (isStep(line)) {
                recent.clear();
            } else {
                recent.add(line);
            }
            if (recent.size() > KEPT_LINES) {
                recent.removeFirst();
            }
        });
        StringBuilder unfinished = new StringBuilder();
        try (Response response = engine.api().post("/build?" + query(parameters), "application/x-tar", context.tar())) {
            Iterator<JsonNode> messages =
                    JsonMapper.shared().readerFor(JsonNode.class).readValues(response.getBody());
            while (messages.hasNext()) {
                JsonNode message = messages.next();
                // Newer engines send only errorDetail, and older ones at times only error.
                if (message.hasNonNull("errorDetail") || message.hasNonNull("error")) {
                    lines.accept(unfinished.toString());
                    String reason = message.at("/errorDetail/message")
                            .asString(message.path("error").asString("It failed."));
                    throw new IOException(reason + " Its last output: " + String.join(" | ", recent));
                }
                // A message may end in the middle of a line.
                unfinished.append(message.path("stream").asString(""));
                int end = unfinished.length() > MAX_LINE ? unfinished.length() : unfinished.lastIndexOf("\n") + 1;
                lines.accept(unfinished.substring(0, end));
                unfinished.delete(0, end);
            }
        }
        return LocalImage.find(engine, tag)
                .filter(image -> image.has(labels))
                .orElseThrow(() -> new IOException("the build made no image"));
    }

    /** A package's installer may print anything, and must not steer the terminal. */
    private static Stream<String> printable(String text) {
        return text.replaceAll("\u001b\\[[\\d;?]*[A-Za-z]", "")
                .lines()
                .map(line -> line.replaceAll("\\p{Cc}", " ").stripTrailing())
                .filter(line -> !line.isEmpty());
    }

    /**
     * The user's proxy variables, which engines give to a build's steps and keep out of the image. Off Linux the engine
     * is in a virtual machine, where a proxy on loopback would be the wrong machine's.
     */
    static Map<String, String> proxies(Map<String, String> environment, boolean linux) {
        Map<String, String> proxies = new TreeMap<>(environment);
        proxies.keySet().removeIf(name -> !name.matches("(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy"));
        proxies.entrySet()
                .removeIf(proxy -> !linux
                        && !proxy.getKey().equalsIgnoreCase("no_proxy")
                        && LOOPBACK.matcher(proxy.getValue()).find());
        return proxies;
    }

    private static String query(Map<String, Object> parameters) {
        StringJoiner query = new StringJoiner("&");
        parameters.forEach((name, value) -> {
            String text =
                    value instanceof String plain ? plain : JsonMapper.shared().writeValueAsString(value);
            query.add(name + "=" + URLEncoder.encode(text, UTF_8));
        });
        return query.toString();
    }
}
