package io.codesandbox.config.review;

import io.codesandbox.config.SettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.util.StringUtils;

/** Corrects the list of active Spring profiles. Spring itself takes any name, and a misspelt one presets nothing. */
final class SpringProfileChoice {
    static final String ALWAYS_ON = "stdio";

    private static final List<String> OURS = List.of("agent", "strict", "workbench", "dev", ALWAYS_ON);
    private static final Pattern PROFILES_FILE = Pattern.compile("^application-(.+)\\.(?:ya?ml|properties)$");
    private static final String ACTIVE = SettingNames.ACTIVE_PROFILES;

    private final ConfigurableEnvironment environment;
    private final Consumer<String> warn;

    /** The profiles that the user's files have settings for. */
    private final Set<String> usersOwn = new TreeSet<>();

    /** {@code fileNames}: those in the folders of the settings files. */
    SpringProfileChoice(ConfigurableEnvironment environment, Stream<String> fileNames, Consumer<String> warn) {
        this.environment = environment;
        this.warn = warn;
        fileNames.flatMap(name -> PROFILES_FILE.matcher(name).results()).forEach(name -> usersOwn.add(name.group(1)));
        UserSource.allIn(environment).forEach(source -> usersOwn.addAll(source.conditionWords));
    }

    void correct() {
        if (UserSource.placeOf(ACTIVE, environment).equals(UserSource.VARIABLE)) {
            dropOtherProgramsProfiles();
        }
        List<String> active = List.of(environment.getActiveProfiles());
        List<String> corrected = active.stream().map(this::corrected).toList();
        if (!corrected.equals(active)) {
            String place = UserSource.placeOf(ACTIVE, environment);
            Map<String, Object> names = Map.of(ACTIVE, String.join(",", corrected));
            environment.getPropertySources().addFirst(new UserSource("corrected profiles", place, names));
            loadFilesAgain();
        }
        for (String name : usersOwn) {
            String meant = nearest(name);
            if (corrected.contains(meant) && !corrected.contains(name)) {
                warn.accept("Your settings for the Spring profile " + Spelling.shown(name)
                        + " do not apply, since the active one is spelt " + meant + ".");
            }
        }
    }

    /** The variable may be meant for another program, and must then not cancel the choice in the settings file. */
    private void dropOtherProgramsProfiles() {
        String variable = SettingVariables.ACTIVE_PROFILES;
        String[] named = StringUtils.tokenizeToStringArray(environment.getProperty(ACTIVE), ",");
        List<String> kept = new ArrayList<>();
        for (String name : named) {
            // Names such as dev2 are common in other programs, and are no slip.
            if (isUsersOwn(name)
                    || name.equalsIgnoreCase("dev")
                    || !nearest(name).matches("|dev")) {
                kept.add(name);
            } else {
                warn.accept(variable + " names " + Spelling.shown(name)
                        + ", which is no profile of this server's and is ignored.");
            }
        }
        for (UserSource source : UserSource.allIn(environment)) {
            if (source.place.equals(UserSource.VARIABLE)) {
                source.getSource().compute(ACTIVE, (name, all) -> kept.isEmpty() ? null : String.join(",", kept));
            } else if (kept.contains("dev") && has(source::containsProperty, ACTIVE)) {
                warn.accept(variable + " names dev, and so replaces the profiles that your settings file chooses.");
            }
        }
        if (kept.size() < named.length) {
            loadFilesAgain();
        }
    }

    private String corrected(String name) {
        String meant = nearest(name);
        if (name.equals("default") || isUsersOwn(name)) {
            return name;
        } else if (meant.isEmpty()) {
            warn.accept("The Spring profile " + Spelling.shown(name)
                    + " sets nothing. The server's are agent, strict, workbench and dev.");
            return name;
        } else if (meant.equalsIgnoreCase(name)) {
            return meant;
        }
        throw new SettingException(
                "There is no Spring profile " + Spelling.shown(name) + ". Did you mean " + meant + "?");
    }

    private boolean isUsersOwn(String name) {
        return usersOwn.contains(name) || has(environment::containsProperty, "spring.profiles.group." + name);
    }

    private static boolean has(Predicate<String> isKey, String textOrList) {
        return isKey.test(textOrList) || isKey.test(textOrList + "[0]");
    }

    /** The one of ours that a name is or nearly is; otherwise empty. */
    private static String nearest(String name) {
        return OURS.stream()
                .filter(profile -> Spelling.isNear(name, profile))
                .findFirst()
                .orElse("");
    }

    private void loadFilesAgain() {
        environment.getPropertySources().stream()
                .map(PropertySource::getName)
                .filter(name -> name.startsWith("Config resource"))
                .forEach(environment.getPropertySources()::remove);
        environment.setActiveProfiles();
        ConfigDataEnvironmentPostProcessor.applyTo(environment, new DefaultResourceLoader(), null, ALWAYS_ON);
    }
}
