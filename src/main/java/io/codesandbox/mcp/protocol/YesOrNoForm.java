package io.codesandbox.mcp.protocol;

import io.codesandbox.model.Consent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The elicitation form of both protocols: one box, which is not ticked at first. */
final class YesOrNoForm {
    static final String FIELD = "agree";

    private YesOrNoForm() {}

    /** A client that declares no mode takes forms. */
    static boolean isTakenBy(JsonNode clientCapabilities) {
        JsonNode modes = clientCapabilities.path("elicitation");
        return modes.isObject() && (modes.has("form") || !modes.has("url"));
    }

    static Map<String, Object> schema(Consent.Question question) {
        return Map.of(
                "type", "object",
                "properties", Map.of(FIELD, Map.of("type", "boolean", "title", question.label(), "default", false)),
                "required", List.of(FIELD));
    }

    /** A client that accepts every form unseen leaves the box as it was, and that is a no. */
    static Consent read(JsonNode answer, String subject) {
        JsonNode box = answer.path("content").path(FIELD);
        boolean yes = answer.path("action").asString("").equals("accept") && box.isBoolean() && box.asBoolean();
        return new Consent(yes ? Consent.State.YES : Consent.State.NO, Optional.of(subject));
    }
}
