package io.codesandbox.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * Variables that hold a name of the user's, as CODE_SANDBOX_PROFILES_PYTHON_LARGE_MEMORY does. Spring cannot tell where
 * such a name ends, and would pass over the variable.
 */
final class EntryVariables {
    static final String SOURCE = "variables of named entries";
    private static final Pattern ENTRY = Pattern.compile("CODE_SANDBOX_(PROFILES|KUBERNETES_IMAGES)_(\\w{1,100})");

    private EntryVariables() {}

    static void install(ConfigurableEnvironment environment, Map<String, String> variables) {
        Map<String, Object> settings = new TreeMap<>();
        variables.forEach((name, value) -> settingOf(name).ifPresent(setting -> settings.put(setting, value)));
        environment.getPropertySources().addAfter(SettingVariables.SOURCE, new MapPropertySource(SOURCE, settings));
    }

    static Optional<String> settingOf(String variable) {
        return readings(variable).stream()
                .filter(property -> SettingNames.typeOf(property)
                        .filter(type -> !SettingNames.isGroup(type))
                        .isPresent())
                .findFirst();
    }

    /** The setting that a variable nearly is. */
    static Optional<String> nearest(String variable) {
        return readings(variable).stream()
                .flatMap(property -> SettingNames.nearest(property).stream())
                .findFirst();
    }

    /** The property for each place at which the user's name could end. */
    private static List<String> readings(String variable) {
        Matcher entry = ENTRY.matcher(variable);
        if (!entry.matches()) {
            return List.of();
        }
        String group = SettingNames.PREFIX + "."
                + entry.group(1).toLowerCase(Locale.ROOT).replace('_', '.') + ".";
        String rest = entry.group(2).toLowerCase(Locale.ROOT).replace('_', '-');
        List<String> readings = new ArrayList<>(List.of(group + rest));
        for (int end = rest.indexOf('-'); end > 0; end = rest.indexOf('-', end + 1)) {
            readings.add(group + rest.substring(0, end) + "." + rest.substring(end + 1));
        }
        return readings;
    }
}
