package io.codesandbox.config;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The environment variables that count as settings. A user's shell also holds those of their own Spring programs. */
final class SettingVariables {
    static final String SOURCE = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    static final String ACTIVE_PROFILES = "SPRING_PROFILES_ACTIVE";

    /** The launcher reads this one. */
    private static final String JAVA_OPTIONS = "CODE_SANDBOX_JAVA_OPTIONS";

    private static final Pattern OF_SPRING =
            Pattern.compile("(?i)(spring|server|management|logging)[_.].*|debug|trace");

    private SettingVariables() {}

    /** Hides other programs' variables from Spring. A placeholder such as ${SERVER_NAME} still finds them. */
    static void install(ConfigurableEnvironment environment, Map<String, String> variables) {
        Map<String, Object> settings = new TreeMap<>();
        Map<String, Object> others = new TreeMap<>();
        variables.forEach((name, value) -> (isForOthers(name, value) ? others : settings).put(name, value));
        replace(environment, settings);
        environment
                .getPropertySources()
                .addAfter(SOURCE, new PropertySource<Map<String, Object>>("variables for placeholders", others) {
                    @Override
                    public @Nullable Object getProperty(String name) {
                        return name.contains("_") && !name.equals("SPRING_APPLICATION_JSON") ? source.get(name) : null;
                    }
                });
    }

    private static boolean isForOthers(String name, String value) {
        return switch (name) {
            case ACTIVE_PROFILES -> !value.matches("[\\w\\s,.-]*\\w[\\w\\s,.-]*");
            case "SERVER_PORT" -> false;
            case "SPRING_APPLICATION_JSON" -> !value.contains(SettingNames.PREFIX);
            default -> OF_SPRING.matcher(name).matches();
        };
    }

    /** A copy, to change and give to {@link #replace}. */
    static Map<String, Object> in(ConfigurableEnvironment environment) {
        return new TreeMap<>(((MapPropertySource)
                        requireNonNull(environment.getPropertySources().get(SOURCE)))
                .getSource());
    }

    static void replace(ConfigurableEnvironment environment, Map<String, Object> variables) {
        environment.getPropertySources().replace(SOURCE, new SystemEnvironmentPropertySource(SOURCE, variables));
    }

    /** Whether a variable's name needs a closer look. It is cheap, since the fingerprint asks before Spring is up. */
    static boolean mayBeMeantForUs(String name) {
        String plain = Spelling.plain(name);
        return plain.contains("sand") || plain.contains("box");
    }

    /** Refuses a near miss, and warns of any other name with our prefix that sets nothing. */
    static void review(Map<String, String> variables, Consumer<String> warn) {
        variables.forEach(SettingVariables::reviewProfileChoice);
        for (String name : variables.keySet()) {
            if (!mayBeMeantForUs(name)
                    || name.equals(JAVA_OPTIONS)
                    || settingOf(name).isPresent()
                    || EntryVariables.settingOf(name).isPresent()
                    || name.matches("CODESANDBOX_(PROFILES_.+_|KUBERNETES_IMAGES_).+")) {
                continue;
            }
            Optional<String> meant = SettingNames.nearest(name).or(() -> EntryVariables.nearest(name));
            if (meant.isPresent()) {
                throw new SettingException("The variable %s is not a setting. Did you mean %s?"
                        .formatted(Spelling.shown(name), SettingNames.asVariable(meant.get())));
            }
            if (Spelling.plain(name).startsWith(Spelling.plain(SettingNames.PREFIX))) {
                warn.accept("The variable " + Spelling.shown(name) + " is not a setting, and is ignored.");
            }
        }
    }

    /** A variable that is hidden from Spring was meant for this server after all if it names one of our profiles. */
    private static void reviewProfileChoice(String name, String value) {
        if (!name.startsWith("SPRING_") || !isForOthers(name, value) || !SpringProfileChoice.mentionsAPreset(value)) {
            return;
        }
        if (name.equals(ACTIVE_PROFILES)) {
            throw new SettingException(ACTIVE_PROFILES + " must be names with commas between them, and no quotes.");
        }
        if (SettingNames.nearest(name)
                .filter(SettingNames.ACTIVE_PROFILES::equals)
                .isPresent()) {
            throw new SettingException("The variable %s is not a setting. Did you mean %s?"
                    .formatted(Spelling.shown(name), ACTIVE_PROFILES));
        }
    }

    /** The setting that Spring takes from a variable of that name, which may end in a list's index. */
    static Optional<String> settingOf(String name) {
        String withoutIndex = name.replaceFirst("_\\d{1,4}_?$", "");
        Optional<String> setting = mayBeMeantForUs(name) ? SettingNames.nearest(withoutIndex) : Optional.empty();
        var source =
                ConfigurationPropertySource.from(new SystemEnvironmentPropertySource(SOURCE, Map.of(withoutIndex, "")));
        return setting.filter(ConfigurationPropertyName::isValid)
                .filter(property ->
                        requireNonNull(source).getConfigurationProperty(ConfigurationPropertyName.of(property))
                                != null);
    }
}
