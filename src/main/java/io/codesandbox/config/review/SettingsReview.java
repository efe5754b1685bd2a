package io.codesandbox.config.review;

import static java.time.temporal.ChronoUnit.SECONDS;

import io.codesandbox.config.UserFolders;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;

/**
 * Sees to it that a slip never gives other settings than were asked for without a word. It acts on Spring's environment
 * just before the settings files are loaded, and again just after.
 */
public final class SettingsReview {
    /** Looks like settings, but is not a name that Spring reads. */
    private static final Pattern MISNAMED =
            Pattern.compile("(?!application(-.+)?\\.(ya?ml|properties)$)(?i:[^.].*\\.(ya?ml|properties)(\\.txt)?)");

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
        List<String> locations = List.of("classpath:/application.yaml", "optional:file:" + userFolder + "/");
        String key = "spring.config.location";
        application.setDefaultProperties(Map.of(key + "[0]", locations.get(0), key + "[1]", locations.get(1)));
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
        SettingVariables.install(environment, user.variables(), warn);
        MutablePropertySources sources = environment.getPropertySources();
        if (sources.get("commandLineArgs") instanceof EnumerablePropertySource<?> flags) {
            sources.replace(flags.getName(), UserSource.copyOf(flags, UserSource.FLAG));
        }
        // Nothing asks for the MCP server's bean, so a lazy one would never answer.
        sources.addFirst(new MapPropertySource("fixed", Map.of("spring.main.lazy-initialization", "false")));
    }

    private void afterFiles(ConfigurableEnvironment environment) {
        // The folders are listed, since where the file system ignores case a file is found under any spelling.
        Stream<Path> folders =
                Stream.concat(Stream.of(user.config()), loadedFiles(environment).map(Path::getParent));
        new SpringProfileChoice(environment, folders.distinct().flatMap(SettingsReview::fileNames), warn).correct();
        reviewKeys(UserSource.allIn(environment));
        fileNames(user.config())
                .filter(name -> MISNAMED.matcher(name).matches()
                        && loadedFiles(environment).noneMatch(file -> file.endsWith(name)))
                .forEach(name -> warn.accept(user.config().resolve(Spelling.shown(name))
                        + " is not read. The settings file is application.yaml or application.properties."));
        fitPresetTimeout(environment);
    }

    private void reviewKeys(List<UserSource> sources) {
        String allValues = sources.stream().map(UserSource::getSource).toList().toString();
        for (UserSource source : sources) {
            Map<String, Object> values = source.getSource();
            values.forEach((key, value) -> {
                if (!allValues.contains("${" + key)) { // any name may feed a placeholder
                    SettingKeys.review(source, key, value.toString(), warn);
                }
            });
            // Left in, an empty value would hide the Spring profile's, and give the default.
            values.entrySet()
                    .removeIf(entry ->
                            SettingKeys.isUnset(entry.getKey(), entry.getValue().toString(), warn));
        }
    }

    private static Stream<Path> loadedFiles(ConfigurableEnvironment environment) {
        return UserSource.allIn(environment).stream()
                .filter(UserSource::isFile)
                .map(source -> Path.of(source.place).toAbsolutePath());
    }

    private static Stream<String> fileNames(Path folder) {
        return Stream.ofNullable(folder.toFile().list()).flatMap(Stream::of).sorted();
    }

    /** Lowers the default-timeout of one of our Spring profiles to max-timeout. Only one that the user set is an error. */
    private static void fitPresetTimeout(ConfigurableEnvironment environment) {
        String name = SettingNames.PREFIX + ".default-timeout";
        if (UserSource.placeOf(name, environment).startsWith(UserSource.PROFILE)) {
            Timeouts given = Binder.get(environment).bindOrCreate(SettingNames.PREFIX, Timeouts.class);
            if (given.defaultTimeout().compareTo(given.maxTimeout()) > 0) {
                var lowered = new MapPropertySource("max-timeout", Map.of(name, given.maxTimeout()));
                environment.getPropertySources().addFirst(lowered);
            }
        }
    }

    record Timeouts(
            @DurationUnit(SECONDS) Duration defaultTimeout,
            @DurationUnit(SECONDS) Duration maxTimeout) {}
}
