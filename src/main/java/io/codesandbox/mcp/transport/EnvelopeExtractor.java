package io.codesandbox.mcp.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.Json;
import io.codesandbox.support.Sizes;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Picks the ID, method, tool name and revision out of a message that cannot be taken whole, in constant memory. Without
 * an answer that carries its ID, the client would wait for ever.
 */
final class EnvelopeExtractor {
    private static final JsonMapper SKIMMER = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(64 * Sizes.KIB)
                            .build())
                    .build())
            .build();

    /** The fields that are kept, level by level. */
    private static final List<Set<String>> WANTED = List.of(
            Set.of("id", "method", "params"),
            Set.of("name", "_meta"),
            Set.of(MetaKeys.PROTOCOL_VERSION, MetaKeys.CLIENT_CAPABILITIES));

    private EnvelopeExtractor() {}

    static ObjectNode envelope(InputStream message) {
        ObjectNode found = Json.WIRE.createObjectNode();
        try (JsonParser parser = SKIMMER.createParser(
                new InputStreamReader(new DepthLimitedJsonStream(message, WANTED.size()), UTF_8))) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                pick(parser, found, 0);
            }
        } catch (JacksonException ignored) {
            // The fields that were found before the fault are returned.
        }
        return found;
    }

    private static void pick(JsonParser parser, ObjectNode found, int level) {
        while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
            String name = parser.currentName();
            JsonToken value = parser.nextToken();
            boolean wanted = WANTED.get(level).contains(name);
            if (wanted && value == JsonToken.START_OBJECT) {
                pick(parser, found.putObject(name), level + 1);
            } else if (wanted && value == JsonToken.VALUE_STRING) {
                found.put(name, parser.getString());
            } else if (wanted && value == JsonToken.VALUE_NUMBER_INT) {
                found.put(name, parser.getLongValue());
            } else {
                parser.skipChildren();
            }
        }
    }
}
