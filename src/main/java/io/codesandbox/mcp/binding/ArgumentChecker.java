package io.codesandbox.mcp.binding;

import static io.codesandbox.model.SandboxException.invalidRequest;

import io.codesandbox.model.SandboxException;
import io.codesandbox.support.Json;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks arguments against a schema from {@link RecordSchemas}. Nothing is coerced, and no message quotes the input. */
final class ArgumentChecker {
    /** Gemini CLI adds this to every call. */
    private static final String IGNORED = "wait_for_previous";

    /** A field that is less like the unknown one would be a wrong guess. */
    private static final double MIN_LIKENESS = 0.22;

    private ArgumentChecker() {}

    /** Returns the arguments without their null-valued optional fields. */
    static JsonNode check(JsonNode arguments, JsonNode schema) {
        return check(arguments, schema, "");
    }

    private static JsonNode check(JsonNode value, JsonNode schema, String field) {
        switch (schema.path("type").asString()) {
            case "object" -> {
                require(value.isObject(), field.isEmpty() ? "arguments" : field, "must be an object");
                JsonNode entries = schema.path("additionalProperties");
                return entries.isObject() ? checkEntries(value, entries, field) : checkFields(value, schema, field);
            }
            case "array" -> {
                long min = schema.path("minItems").asLong();
                long max = schema.path("maxItems").asLong();
                require(
                        value.isArray() && value.size() >= min && value.size() <= max,
                        field,
                        "must be an array of " + min + " to " + max + " items");
                var items = Json.RECORDS.createArrayNode();
                for (JsonNode item : value) {
                    items.add(check(item, schema.path("items"), field + "[" + items.size() + "]"));
                }
                return items;
            }
            case "integer" -> {
                long min = schema.path("minimum").asLong();
                long max = schema.path("maximum").asLong();
                boolean whole = value.isNumber() && value.canConvertToExactIntegral() && value.canConvertToLong();
                require(
                        whole && value.asLong() >= min && value.asLong() <= max,
                        field,
                        "must be an integer from " + min + " to " + max);
                return Json.RECORDS.getNodeFactory().numberNode(value.asLong());
            }
            case "boolean" -> require(value.isBoolean(), field, "must be true or false");
            default -> checkString(value, schema, field);
        }
        return value;
    }

    private static void checkString(JsonNode value, JsonNode schema, String field) {
        require(value.isString(), field, "must be a string");
        JsonNode choices = schema.path("enum");
        require(
                choices.isMissingNode() || choices.valueStream().anyMatch(value::equals),
                field,
                "must be one of " + choices);
        // It would become '?' on the way to UTF-8.
        boolean whole = value.asString()
                .codePoints()
                .noneMatch(c -> c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE);
        require(whole, field, "must be valid Unicode, but holds half of a surrogate pair");
    }

    /** An object whose names are the client's own. */
    private static JsonNode checkEntries(JsonNode value, JsonNode entrySchema, String field) {
        value.forEachEntry((name, entry) -> {
            checkString(Json.RECORDS.getNodeFactory().stringNode(name), entrySchema, "Each name in " + field);
            check(entry, entrySchema, "Each value in " + field);
        });
        return value;
    }

    private static JsonNode checkFields(JsonNode value, JsonNode schema, String owner) {
        JsonNode properties = schema.path("properties");
        String prefix = owner.isEmpty() ? "" : owner + ".";
        ObjectNode checked = Json.RECORDS.createObjectNode();
        for (String name : value.propertyNames()) {
            if (properties.has(name)) {
                if (value.hasNonNull(name)) {
                    checked.set(name, check(value.get(name), properties.get(name), prefix + name));
                }
            } else if (!(owner.isEmpty() && name.equals(IGNORED))) {
                throw unknown(name, properties.propertyNames(), owner);
            }
        }
        schema.path("required")
                .forEach(name -> require(checked.has(name.asString()), prefix + name.asString(), "is required"));
        return checked;
    }

    private static SandboxException unknown(String name, Collection<String> valid, String owner) {
        String typed = name.substring(0, Math.min(name.length(), 64)).toLowerCase(Locale.ROOT);
        String nearest = valid.stream()
                .max(Comparator.comparingDouble(candidate -> likeness(typed, candidate)))
                .filter(candidate -> likeness(typed, candidate) >= MIN_LIKENESS)
                .map(candidate -> " The nearest valid field is '" + candidate + "'; all are: ")
                .orElse(" The valid fields are: ");
        String advice = valid.isEmpty() ? "" : nearest + String.join(", ", valid) + ".";
        return invalidRequest((owner.isEmpty() ? "The request" : owner) + " has an unknown field." + advice);
    }

    /** The share of letter pairs in common, which suits both typos and partial names such as "timeout". */
    private static double likeness(String typed, String candidate) {
        String padded = " " + candidate + " ";
        String probe = " " + typed + " ";
        long shared = IntStream.range(0, probe.length() - 1)
                .filter(i -> padded.contains(probe.substring(i, i + 2)))
                .count();
        return (double) shared / (padded.length() + probe.length());
    }

    private static void require(boolean holds, String field, String predicate) {
        if (!holds) {
            throw invalidRequest(field + " " + predicate + ".");
        }
    }
}
