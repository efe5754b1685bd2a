package io.codesandbox.mcp.opening;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.core.json.JsonFactory;

/**
 * The little that is read of a request before Spring is up.
 *
 * @param id as JSON, or null for a notification
 * @param fields the strings and objects under params, down to those in _meta, by their JSON pointers; an object is "{"
 */
record OpeningRequest(@Nullable String id, String method, Map<String, String> fields) {
    static final String INITIALIZE = "initialize";
    static final String TOOLS_LIST = "tools/list";
    static final String DISCOVER = "server/discover";

    private static final String META = "/params/_meta/io.modelcontextprotocol/";
    private static final int MAX_ID_LENGTH = 256;
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    /** Empty for whatever is not plainly a request or a notification. The real server says what is wrong with it. */
    static Optional<OpeningRequest> parse(byte[] line) {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser parser = JSON.createParser(
                ObjectReadContext.empty(), new InputStreamReader(new ByteArrayInputStream(line), UTF_8.newDecoder()))) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return Optional.empty();
            }
            readObject(parser, "", 0, fields);
            String method = fields.get("/method");
            boolean plain =
                    parser.nextToken() == null && "2.0".equals(fields.get("/jsonrpc")) && !"".equals(fields.get("id"));
            return plain && method != null
                    ? Optional.of(new OpeningRequest(fields.get("id"), method, fields))
                    : Optional.empty();
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private static void readObject(JsonParser parser, String path, int depth, Map<String, String> fields) {
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            JsonToken value = parser.nextValue();
            if (depth == 0 && name.equals("id")) {
                fields.put("id", idAsJson(parser));
            } else if (value == JsonToken.VALUE_STRING || value == JsonToken.START_OBJECT) {
                fields.put(path + "/" + name, value == JsonToken.START_OBJECT ? "{" : parser.getString());
            }
            if (value == JsonToken.START_OBJECT && depth < 2) {
                readObject(parser, path + "/" + name, depth + 1, fields);
            } else {
                parser.skipChildren();
            }
        }
    }

    /** Empty for one that the server does not take. */
    private static String idAsJson(JsonParser parser) {
        if (parser.hasToken(JsonToken.VALUE_NUMBER_INT)) {
            return Long.toString(parser.getLongValue());
        }
        if (!parser.hasToken(JsonToken.VALUE_STRING) || parser.getString().length() > MAX_ID_LENGTH) {
            return "";
        }
        StringBuilder quoted = new StringBuilder("\"");
        JsonStringEncoder.getInstance().quoteAsString(parser.getString(), quoted);
        return quoted.append('"').toString();
    }

    /** The revision that a well-formed initialize asks for. */
    Optional<String> proposedRevision() {
        boolean whole = method.equals(INITIALIZE)
                && isObject("/params/capabilities")
                && fields.containsKey("/params/clientInfo/name")
                && fields.containsKey("/params/clientInfo/version");
        return Optional.ofNullable(whole ? fields.get("/params/protocolVersion") : null);
    }

    /** The name of its kept reply, if it has one. {@code agreed}: the handshake's revision, once there has been one. */
    String replyName(@Nullable String agreed) {
        if (method.equals(INITIALIZE)) {
            return proposedRevision()
                    .map(revision -> INITIALIZE.concat(" ").concat(revision))
                    .orElse("");
        }
        String named = fields.get(META + "protocolVersion");
        if (named == null) {
            return agreed != null && !method.contains(" ") ? method : "";
        }
        return isObject(META + "clientCapabilities")
                ? method.concat(" stateless ").concat(named)
                : "";
    }

    private boolean isObject(String pointer) {
        return "{".equals(fields.get(pointer));
    }

    boolean declaresElicitation() {
        return isObject("/params/capabilities/elicitation");
    }

    static String initialize(String revision, boolean withElicitation) {
        return """
            {"jsonrpc":"2.0","id":"opening","method":"initialize","params":{"protocolVersion":"REVISION",\
            "capabilities":{ABILITIES},"clientInfo":{"name":"opening","version":"1"}}}""".replace("ABILITIES", withElicitation ? "\"elicitation\":{}" : "")
                .replace("REVISION", revision);
    }

    /** Every request whose reply is kept, in an order in which a server answers them all. */
    static Map<String, String> allByReplyName(List<String> handshakeRevisions, String statelessRevision) {
        Map<String, String> requests = new LinkedHashMap<>();
        handshakeRevisions.forEach(revision -> requests.put(INITIALIZE + " " + revision, initialize(revision, false)));
        requests.put(TOOLS_LIST, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}");
        for (String method : List.of(DISCOVER, TOOLS_LIST)) {
            requests.put(method + " stateless " + statelessRevision, """
                {"jsonrpc":"2.0","id":1,"method":"%s","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"%s",\
                "io.modelcontextprotocol/clientCapabilities":{}}}}""".formatted(method, statelessRevision));
        }
        return requests;
    }
}
