package io.codesandbox.config;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/** Lowers the default-timeout of one of our Spring profiles to max-timeout. Only one that the user set is an error. */
final class PresetTimeout {
    private static final String DEFAULT = SettingNames.PREFIX + ".default-timeout";
    private static final String MAX = SettingNames.PREFIX + ".max-timeout";

    private PresetTimeout() {}

    static void fit(ConfigurableEnvironment environment) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            ConfigurationProperty timeout = source.getConfigurationProperty(ConfigurationPropertyName.of(DEFAULT));
            if (timeout != null) {
                String max = environment.getProperty(MAX, "");
                if (isOurProfile(source) && isLonger(timeout.getValue().toString(), max)) {
                    environment
                            .getPropertySources()
                            .addFirst(new MapPropertySource("max-timeout", Map.of(DEFAULT, max)));
                }
                return;
            }
        }
    }

    private static boolean isOurProfile(ConfigurationPropertySource source) {
        return source.getUnderlyingSource() instanceof PropertySource<?> document
                && document.containsProperty(SettingsFiles.ON_PROFILE)
                && SettingsFiles.fileOf(document).isEmpty();
    }

    private static boolean isLonger(String time, String limit) {
        try {
            return parse(time).compareTo(parse(limit)) > 0;
        } catch (IllegalArgumentException noTime) {
            return false; // binding names the setting that is wrong
        }
    }

    private static Duration parse(String time) {
        return DurationStyle.detectAndParse(time, ChronoUnit.SECONDS);
    }
}
