package io.codesandbox.mcp.binding;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.codesandbox.support.Json;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.node.ObjectNode;

/** JSON schemas of request and result records. They use no type arrays or references, which some clients refuse. */
final class RecordSchemas {
    private final DescriptionPlaceholders placeholders;

    RecordSchemas(DescriptionPlaceholders placeholders) {
        this.placeholders = placeholders;
    }

    ObjectNode input(Class<?> request) {
        return of(request, true);
    }

    /** The input schema as the tool list shows it, with each field's {@link Choices}. */
    ObjectNode listedInput(Class<?> request) {
        ObjectNode schema = input(request);
        for (RecordComponent field : request.getRecordComponents()) {
            Choices choices = field.getAnnotation(Choices.class);
            if (choices != null) {
                schema.withObjectProperty("properties")
                        .withObjectProperty(nameOf(field))
                        .set(
                                "enum",
                                Json.RECORDS.valueToTree(
                                        placeholders.fill(choices.value()).split(" ", -1)));
            }
        }
        return schema;
    }

    private static String nameOf(RecordComponent field) {
        return field.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    }

    /** Only "ok" is required, because clients check failures against this too. */
    ObjectNode output(Class<?> result) {
        ObjectNode schema = of(result, false);
        ObjectNode properties = schema.withObjectProperty("properties");
        properties.set("ok", of(boolean.class, false));
        properties.set("error", of(ToolReplies.Failure.class, false));
        properties.set("session_destroyed", of(boolean.class, false));
        schema.putArray("required").add("ok");
        return schema;
    }

    private ObjectNode of(Type type, boolean input) {
        ObjectNode schema = Json.RECORDS.createObjectNode();
        if (type instanceof ParameterizedType list && list.getRawType().equals(List.class)) {
            return schema.put("type", "array").set("items", of(list.getActualTypeArguments()[0], input));
        }
        if (type instanceof ParameterizedType map && map.getRawType().equals(Map.class)) {
            return schema.put("type", "object").set("additionalProperties", of(map.getActualTypeArguments()[1], input));
        }
        Class<?> raw = (Class<?>) type;
        if (raw.isRecord()) {
            schema.put("type", "object").putObject("properties");
            Arrays.stream(raw.getRecordComponents())
                    .filter(field -> !field.getAccessor().isAnnotationPresent(JsonIgnore.class))
                    .forEach(field -> addField(schema, field, input));
            return input ? schema.put("additionalProperties", false) : schema;
        }
        if (raw.isEnum()) {
            return schema.put("type", "string").set("enum", Json.RECORDS.valueToTree(raw.getEnumConstants()));
        }
        return schema.put(
                "type",
                switch (raw.getSimpleName()) {
                    case "String" -> "string";
                    case "boolean", "Boolean" -> "boolean";
                    case "int", "Integer", "long", "Long" -> "integer";
                    default -> throw new IllegalArgumentException("No schema for " + raw);
                });
    }

    private void addField(ObjectNode owner, RecordComponent field, boolean input) {
        String name = nameOf(field);
        ObjectNode schema = of(field.getGenericType(), input);
        owner.withObjectProperty("properties").set(name, schema);
        if (!input) {
            return;
        }
        ToolParam parameter = requireNonNull(ReflectionUtils.findField(field.getDeclaringRecord(), field.getName()))
                .getAnnotation(ToolParam.class);
        schema.put("description", placeholders.fill(parameter.description()));
        if (parameter.required()) {
            owner.withArrayProperty("required").add(name);
        }
        Range range = field.getAnnotation(Range.class);
        if (range != null) {
            boolean list = schema.has("items");
            schema.put(list ? "minItems" : "minimum", range.min());
            schema.put(list ? "maxItems" : "maximum", Long.parseLong(placeholders.fill(range.max())));
        }
    }
}
