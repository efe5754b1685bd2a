package io.codesandbox.config;

import static java.util.Objects.requireNonNull;

import io.codesandbox.support.Sizes;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Every setting's value, and where it came from. */
public record SettingsInForce(List<Setting> all) {
    public static final String DEFAULT = "default";
    private static final String VARIABLE = "variable";

    /** {@code source}: "flag", "variable", a file's path, "profile NAME" or "default". */
    public record Setting(String name, String value, String source) {
        /** The variable that set it, if one did. */
        public Optional<String> variable() {
            return source.equals(VARIABLE) ? Optional.of(SettingNames.asVariable(name)) : Optional.empty();
        }
    }

    public static SettingsInForce of(ConfigurableEnvironment environment, SandboxProperties settings) {
        Map<String, String> values = new LinkedHashMap<>();
        values.put(
                SettingNames.ACTIVE_PROFILES,
                Stream.of(environment.getActiveProfiles())
                        .filter(name -> !name.equals(SpringProfileChoice.ALWAYS_ON))
                        .collect(Collectors.joining(",")));
        flatten(SettingNames.PREFIX, settings, values);
        values.put(SettingNames.PREFIX + ".default-timeout", text(settings.timeout(null)));
        values.put(SettingNames.PREFIX + ".audit-log", settings.auditFile().toString());
        List<Setting> all = new ArrayList<>();
        values.forEach((name, value) -> all.add(new Setting(name, value, sourceOf(name, environment))));
        for (String name : List.of("CONTAINER_IMAGE", "CONTAINER_LANGUAGE")) {
            environment.getPropertySources().stream()
                    .filter(source -> source instanceof EnumerablePropertySource && source.containsProperty(name))
                    .findFirst()
                    .ifPresent(source ->
                            all.add(new Setting(name, String.valueOf(source.getProperty(name)), describe(source))));
        }
        return new SettingsInForce(all);
    }

    /** Whether anything chooses Spring profiles. */
    public boolean choosesProfiles() {
        return !all.get(0).value().isEmpty();
    }

    private static void flatten(String name, @Nullable Object value, Map<String, String> values) {
        if (value instanceof Record group) {
            for (RecordComponent component : group.getClass().getRecordComponents()) {
                flatten(
                        name + "." + SettingNames.keyOf(component),
                        ReflectionUtils.invokeMethod(component.getAccessor(), group),
                        values);
            }
        } else if (value instanceof Map<?, ?> entries) {
            entries.forEach((key, entry) -> flatten(name + "." + key, entry, values));
        } else if (value != null || !name.contains(".profiles.")) {
            values.put(name, value == null ? "" : text(value));
        }
    }

    /** As the user could write it. */
    private static String text(Object value) {
        if (value instanceof Duration time) {
            return time.toSeconds() + "s";
        } else if (value instanceof DataSize size) {
            return Sizes.words(size.toBytes()).replace(" bytes", "").replace(" ", "");
        } else if (value instanceof List<?> items) {
            return StringUtils.collectionToCommaDelimitedString(items);
        }
        return value instanceof Enum<?> choice ? choice.name().toLowerCase(Locale.ROOT) : value.toString();
    }

    private static String sourceOf(String name, ConfigurableEnvironment environment) {
        List<ConfigurationPropertyName> forms =
                List.of(ConfigurationPropertyName.adapt(name, '.'), ConfigurationPropertyName.adapt(name + "[0]", '.'));
        return environment.getPropertySources().stream()
                .filter(source -> source instanceof EnumerablePropertySource
                        && !source.getName().equals(SpringProfileChoice.CORRECTED))
                .filter(source -> forms.stream()
                        .map(requireNonNull(ConfigurationPropertySource.from(source))::getConfigurationProperty)
                        .anyMatch(Objects::nonNull))
                .findFirst()
                .map(SettingsInForce::describe)
                .orElse(DEFAULT);
    }

    private static String describe(PropertySource<?> source) {
        return switch (source.getName()) {
            case CommandLinePropertySource.COMMAND_LINE_PROPERTY_SOURCE_NAME -> "flag";
            case SettingVariables.SOURCE, EntryVariables.SOURCE -> VARIABLE;
            case StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME -> "system property";
            default ->
                SettingsFiles.fileOf(source)
                        .orElseGet(() -> source.containsProperty(SettingsFiles.ON_PROFILE)
                                ? "profile " + source.getProperty(SettingsFiles.ON_PROFILE)
                                : source.getName());
        };
    }
}
