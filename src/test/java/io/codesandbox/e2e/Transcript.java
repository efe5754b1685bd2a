package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Makes the calls that a section of the manual shows, and compares the results with what it shows. */
final class Transcript {
    private static final Pattern STEP = Pattern.compile("(?ms)^→ (\\w+) (\\{.*?})\\n← (\\{.*?})$(?=\\n\\n|\\n```)");

    private Transcript() {}

    static List<JsonNode> replay(String page, String heading, Server server) throws IOException {
        String section = Files.readString(Path.of(page))
                .replace("\r", "")
                .split("## " + heading + "\n", 2)[1]
                .split("\n## ", 2)[0];
        JsonMapper json = JsonMapper.builder()
                .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
                .build();
        List<JsonNode> results = new ArrayList<>();

        String session = null;
        for (Matcher step = STEP.matcher(section); step.find(); ) {
            ObjectNode arguments = (ObjectNode) json.readTree(step.group(2));
            int id = server.send(
                    "tools/call",
                    Map.of(
                            "name",
                            step.group(1),
                            "arguments",
                            session == null ? arguments : arguments.put("session_id", session)));
            JsonNode payload = server.payload(id);
            json.readTree(step.group(3)).forEachEntry((field, shown) -> assertShown(payload.path(field), shown));
            session = payload.path("session_id").asString(session);
            results.add(server.await(id));
        }
        assertThat(results).hasSize((int)
                section.lines().filter(line -> line.startsWith("→")).count());
        return results;
    }

    /** The page writes "…" for text that it leaves out. */
    private static void assertShown(JsonNode actual, JsonNode shown) {
        if (shown.isString()) {
            assertThat(actual.asString())
                    .matches(Arrays.stream(shown.asString().split("…", -1))
                            .map(Pattern::quote)
                            .collect(Collectors.joining("(?s:.*)")));
        } else {
            assertThat(actual).isEqualTo(shown);
        }
    }
}
