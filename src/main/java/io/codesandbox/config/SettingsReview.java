package io.codesandbox.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/**
 * Sees to it that a slip never gives other settings than were asked for without a word. It acts on Spring's environment
 * just before the settings files are loaded, and again just after.
 */
public final class SettingsReview {
    private final UserFolders user;
    private final Consumer<String> warn;

    public SettingsReview(UserFolders user, Consumer<String> warn) {
        this.user = user;
        this.warn = warn;
    }

    public void applyTo(SpringApplication application) {
        application.setAdditionalProfiles(SpringProfileChoice.ALWAYS_ON);
        // Spring's default places include the working directory, which is somebody's untrusted checkout.
        String userFolder = user.config().toString().replace('\\', '/');
        application.setDefaultProperties(Map.of(
                "spring.config.location[0]",
                "classpath:/application.yaml",
                "spring.config.location[1]",
                "optional:file:" + userFolder + "/"));
        application.addListeners(
                new Step(Ordered.HIGHEST_PRECEDENCE, this::beforeFiles),
                new Step(Ordered.LOWEST_PRECEDENCE, this::afterFiles));
    }

    private record Step(int order, Consumer<ConfigurableEnvironment> action)
            implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {
        @Override
        public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
            action.accept(event.getEnvironment());
        }

        @Override
        public int getOrder() {
            return order;
        }
    }

    private void beforeFiles(ConfigurableEnvironment environment) {
        SettingVariables.install(environment, user.variables());
        EntryVariables.install(environment, user.variables());
        // Nothing asks for the MCP server's bean, so a lazy one would never answer.
        environment
                .getPropertySources()
                .addFirst(new MapPropertySource("fixed", Map.of("spring.main.lazy-initialization", "false")));
    }

    private void afterFiles(ConfigurableEnvironment environment) {
        SettingsFiles files = new SettingsFiles(environment, user.config());
        new SpringProfileChoice(environment, files, warn).settle();
        files.review(warn);
        SettingVariables.review(user.variables(), warn);
        Map<String, Object> variables = SettingVariables.in(environment);
        if (variables
                .entrySet()
                .removeIf(variable -> SettingVariables.settingOf(variable.getKey())
                        .filter(setting -> isUnset(setting, variable.getValue()))
                        .isPresent())) {
            SettingVariables.replace(environment, variables);
        }
        for (PropertySource<?> source :
                environment.getPropertySources().stream().toList()) {
            if (source instanceof CommandLinePropertySource<?> flags) {
                Stream.of(flags.getPropertyNames()).forEach(this::reviewSpringFlag);
            }
            if (source instanceof EnumerablePropertySource<?> named
                    && (source instanceof CommandLinePropertySource
                            || source.getName().equals(EntryVariables.SOURCE)
                            || SettingsFiles.fileOf(source).isPresent())) {
                dropUnset(environment, named);
            }
        }
        PresetTimeout.fit(environment);
    }

    private void reviewSpringFlag(String name) {
        if (!SettingNames.isUnusedBySpring(name)) {
            return;
        }
        Optional<String> meant = SettingNames.nestedIn(name).or(() -> SettingNames.nearest(name));
        if (meant.isPresent()) {
            throw new SettingException(
                    "--%s is not a setting. Did you mean --%s?".formatted(Spelling.shown(name), meant.get()));
        }
        warn.accept("--" + Spelling.shown(name) + " is not a setting of this server's.");
    }

    /** Left in, an empty value would hide the profile's, and give the default. */
    private void dropUnset(ConfigurableEnvironment environment, EnumerablePropertySource<?> source) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (String name : source.getPropertyNames()) {
            Object value = source.getProperty(name);
            if (!isUnset(name, value)) {
                values.put(name, value);
            }
        }
        if (values.size() < source.getPropertyNames().length) {
            environment.getPropertySources().replace(source.getName(), new MapPropertySource(source.getName(), values));
        }
    }

    /** An empty text or list is a value: it turns off what a profile has set. */
    private boolean isUnset(String property, @Nullable Object value) {
        if (value != null && !value.toString().isBlank()) {
            return false;
        }
        Optional<Class<?>> type =
                SettingNames.typeOf(property).filter(found -> found != String.class && found != List.class);
        if (type.isPresent() && !SettingNames.isGroup(type.get())) {
            warn.accept(Spelling.shown(property) + " has an empty value, which is ignored.");
        }
        return type.isPresent();
    }
}
