package io.codesandbox.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.Sizes;
import java.io.InputStream;
import java.io.InputStreamReader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Picks the ID, method and tool name out of a message that cannot be taken whole, in constant memory. Without an
 * answer that carries its ID, the client would wait for ever.
 */
final class Salvage {
    private static final JsonMapper SKIMMER = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(64 * Sizes.KIB)
                            .build())
                    .build())
            .build();

    private Salvage() {}

    static ObjectNode envelope(InputStream message) {
        ObjectNode found = Json.WIRE.createObjectNode().put("jsonrpc", "2.0");
        try (JsonParser parser = SKIMMER.createParser(new InputStreamReader(message, UTF_8))) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isScalarValue() && parser.streamReadContext().getNestingDepth() <= 2) {
                    switch (parser.streamReadContext().pathAsPointer().toString()) {
                        case "/id" -> {
                            if (token == JsonToken.VALUE_NUMBER_INT) {
                                found.put("id", parser.getLongValue());
                            } else if (token == JsonToken.VALUE_STRING) {
                                found.put("id", parser.getString());
                            }
                        }
                        case "/method" -> found.put("method", parser.getString());
                        case "/params/name" -> found.putObject("params").put("name", parser.getString());
                        default -> {}
                    }
                }
            }
        } catch (JacksonException ignored) {
            // What came before the fault is all there is.
        }
        return found;
    }
}
