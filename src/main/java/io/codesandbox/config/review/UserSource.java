package io.codesandbox.config.review;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/** Settings that the user wrote in one place. Unlike Spring's own sources, it knows that place and can lose a key. */
final class UserSource extends MapPropertySource {
    static final String FLAG = "flag";
    static final String VARIABLE = "variable";
    static final String PROFILE = "profile ";
    static final String ON_PROFILE = "spring.config.activate.on-profile";

    /** {@link #FLAG}, {@link #VARIABLE} or a file's path. */
    final String place;

    /** For a file: the words of its documents' conditions, whether or not these apply. */
    final Set<String> conditionWords = new HashSet<>();

    UserSource(String name, String place, Map<String, Object> values) {
        super(name, new LinkedHashMap<>(values));
        this.place = place;
    }

    static UserSource copyOf(EnumerablePropertySource<?> original, String place) {
        UserSource copy = new UserSource(original.getName(), place, Map.of());
        Stream.of(original.getPropertyNames())
                .forEach(key -> copy.source.put(key, requireNonNullElse(original.getProperty(key), "")));
        return copy;
    }

    static List<UserSource> allIn(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .filter(UserSource.class::isInstance)
                .map(UserSource.class::cast)
                .toList();
    }

    /** Where the value in force comes from: the place of a user's source, "profile NAME" or "default". */
    static String placeOf(String setting, ConfigurableEnvironment environment) {
        for (var source : ConfigurationPropertySources.get(environment)) {
            boolean setsIt = Stream.of(setting, setting + "[0]")
                    .anyMatch(name ->
                            source.getConfigurationProperty(ConfigurationPropertyName.adapt(name, '.')) != null);
            if (setsIt && source.getUnderlyingSource() instanceof UserSource own) {
                return own.place;
            } else if (setsIt && source.getUnderlyingSource() instanceof PropertySource<?> other) {
                return other.containsProperty(ON_PROFILE) ? PROFILE + other.getProperty(ON_PROFILE) : other.getName();
            }
        }
        return "default";
    }

    boolean isFile() {
        return !place.equals(FLAG) && !place.equals(VARIABLE);
    }
}
