package io.codesandbox.mcp.binding;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The values for the {@code {name}} gaps in tool descriptions. Descriptions spell out limits, since clients strip
 * bounds and defaults from schemas.
 */
public record DescriptionPlaceholders(Map<String, Object> values) {
    private static final Pattern GAP = Pattern.compile("\\{([a-z_]+)}");

    String fill(String text) {
        return GAP.matcher(text)
                .replaceAll(gap -> Matcher.quoteReplacement(
                        requireNonNull(values.get(gap.group(1)), gap.group()).toString()));
    }
}
