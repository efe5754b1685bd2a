package io.codesandbox.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.util.StringUtils;

/** Settles which Spring profiles are active. Spring itself takes any name, and a misspelt one presets nothing. */
final class SpringProfileChoice {
    /** The property source that holds the names once their case is corrected. */
    static final String CORRECTED = "corrected profiles";

    static final String ALWAYS_ON = "stdio";
    private static final List<String> OURS = List.of("agent", "strict", "workbench", "dev", ALWAYS_ON);

    private final ConfigurableEnvironment environment;
    private final SettingsFiles files;
    private final Consumer<String> warn;

    SpringProfileChoice(ConfigurableEnvironment environment, SettingsFiles files, Consumer<String> warn) {
        this.environment = environment;
        this.files = files;
        this.warn = warn;
    }

    void settle() {
        dropOtherProgramsProfiles();
        List<String> active = List.of(environment.getActiveProfiles());
        List<String> corrected = active.stream().map(this::correct).toList();
        if (!corrected.equals(active)) {
            environment
                    .getPropertySources()
                    .addFirst(new MapPropertySource(
                            CORRECTED, Map.of(SettingNames.ACTIVE_PROFILES, String.join(",", corrected))));
            loadFilesAgain();
        }
        files.profilesWithSettings()
                .filter(name -> !corrected.contains(name) && !OURS.contains(name))
                .forEach(name -> nearest(name)
                        .filter(corrected::contains)
                        .ifPresent(meant -> warn.accept(
                                "Your settings for the Spring profile %s do not apply, since the active one is spelt %s."
                                        .formatted(Spelling.shown(name), meant))));
    }

    /** The variable may be meant for another program, and must then not cancel the choice in the settings file. */
    private void dropOtherProgramsProfiles() {
        Map<String, Object> variables = SettingVariables.in(environment);
        List<String> named = List.of(
                StringUtils.tokenizeToStringArray((String) variables.get(SettingVariables.ACTIVE_PROFILES), ","));
        List<String> active = List.of(environment.getActiveProfiles());
        // Names such as dev2 are common in other programs, and are no slip.
        List<String> foreign = named.stream()
                .filter(name -> active.contains(name)
                        && ours(name).isEmpty()
                        && !files.definesProfile(name)
                        && nearest(name).filter(near -> !near.equals("dev")).isEmpty())
                .toList();
        if (named.contains("dev") && active.contains("dev") && files.choosesProfiles()) {
            warn.accept(SettingVariables.ACTIVE_PROFILES
                    + " names dev, and so replaces the profiles that your settings file chooses.");
        }
        if (foreign.isEmpty()) {
            return;
        }
        foreign.forEach(name -> warn.accept(SettingVariables.ACTIVE_PROFILES + " names " + Spelling.shown(name)
                + ", which is no profile of this server's and is ignored."));
        String rest = named.stream().filter(name -> !foreign.contains(name)).collect(Collectors.joining(","));
        variables.compute(SettingVariables.ACTIVE_PROFILES, (name, all) -> rest.isEmpty() ? null : rest);
        SettingVariables.replace(environment, variables);
        loadFilesAgain();
    }

    private String correct(String name) {
        if (OURS.contains(name) || name.equals("default") || files.definesProfile(name)) {
            return name;
        }
        Optional<String> inAnotherCase = ours(name);
        if (inAnotherCase.isPresent()) {
            return inAnotherCase.get();
        }
        Optional<String> meant = nearest(name);
        if (meant.isPresent()) {
            throw new SettingException(
                    "There is no Spring profile %s. Did you mean %s?".formatted(Spelling.shown(name), meant.get()));
        }
        warn.accept("The Spring profile " + Spelling.shown(name)
                + " sets nothing. The server's are agent, strict, workbench and dev.");
        return name;
    }

    /** Whether any word of the text is a profile that presets limits. */
    static boolean mentionsAPreset(String text) {
        return Pattern.compile("(?i)(?<![\\w-])(agent|strict|workbench)(?![\\w-])")
                .matcher(text)
                .find();
    }

    private static Optional<String> ours(String name) {
        return OURS.stream().filter(name::equalsIgnoreCase).findFirst();
    }

    private static Optional<String> nearest(String name) {
        return OURS.stream().filter(profile -> Spelling.isNear(name, profile)).findFirst();
    }

    private void loadFilesAgain() {
        environment.getPropertySources().stream()
                .filter(OriginTrackedMapPropertySource.class::isInstance)
                .map(PropertySource::getName)
                .toList()
                .forEach(environment.getPropertySources()::remove);
        environment.setActiveProfiles();
        ConfigDataEnvironmentPostProcessor.applyTo(environment, new DefaultResourceLoader(), null, ALWAYS_ON);
    }
}
