package io.codesandbox.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.Sizes;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/** The user's settings files, as Spring has loaded them. Spring passes over a key that it does not know; this does not. */
final class SettingsFiles {
    static final String ON_PROFILE = "spring.config.activate.on-profile";
    private static final Pattern LOADED_FROM = Pattern.compile("'file \\[(.+)]' via location");
    private static final Pattern READ_BY_SPRING = Pattern.compile("application(-.+)?\\.(ya?ml|properties|xml)");
    private static final Pattern PROFILES_FILE = Pattern.compile("^application-(.+)\\.(?:ya?ml|properties)$");
    private static final Pattern CONDITION = Pattern.compile("^[^#]*on-profile[\\s:=\"']++([\\w-]+)");
    private static final Pattern LOOKS_LIKE_SETTINGS = Pattern.compile("(?i)[^.].*\\.(ya?ml|properties)(\\.txt)?");
    private static final Pattern OF_SPRING =
            Pattern.compile("(spring|server|management|logging|info)\\..*|debug|trace|CONTAINER_(IMAGE|LANGUAGE)");
    private static final Pattern NO_SPACE_AFTER_COLON = Pattern.compile("([\\w.-]{1,60})[:=]");

    private final ConfigurableEnvironment environment;
    private final Path folder;

    SettingsFiles(ConfigurableEnvironment environment, Path folder) {
        this.environment = environment;
        this.folder = folder;
    }

    /** The file that a property source came from, unless it is the jar's own or no file at all. */
    static Optional<String> fileOf(PropertySource<?> source) {
        Matcher name = LOADED_FROM.matcher(source.getName());
        return name.find() ? Optional.of(name.group(1)) : Optional.empty();
    }

    private List<MapPropertySource> documents() {
        return environment.getPropertySources().stream()
                .filter(source -> fileOf(source).isPresent())
                .map(MapPropertySource.class::cast)
                .toList();
    }

    /** Whether the user's files give that active Spring profile a meaning. */
    boolean definesProfile(String name) {
        String group = "spring.profiles.group." + name;
        Pattern mention = Pattern.compile("(?<![\\w-])" + Pattern.quote(name) + "(?![\\w-])");
        return environment.containsProperty(group)
                || environment.containsProperty(group + "[0]")
                || documents().stream()
                        .anyMatch(document -> isFileOf(name, document)
                                || Stream.of(document.getPropertyNames())
                                        .anyMatch(key -> key.startsWith(ON_PROFILE)
                                                && mention.matcher(String.valueOf(document.getProperty(key)))
                                                        .find()))
                || conditions().anyMatch(line -> mention.matcher(line).find());
    }

    /** Where the file system ignores case, Spring finds application-strict.yaml for the profile Strict. */
    private boolean isFileOf(String profile, PropertySource<?> document) {
        File file = new File(fileOf(document).orElseThrow());
        return file.getName().contains("-" + profile + ".")
                && Stream.ofNullable(file.getAbsoluteFile().getParentFile())
                        .map(File::list)
                        .filter(Objects::nonNull)
                        .flatMap(Stream::of)
                        .anyMatch(file.getName()::equals);
    }

    /** The Spring profiles that the files have settings for, by a file's name or a document's condition. */
    Stream<String> profilesWithSettings() {
        return Stream.concat(
                        filesInFolder()
                                .map(File::getName)
                                .flatMap(name -> PROFILES_FILE.matcher(name).results()),
                        conditions().flatMap(line -> CONDITION.matcher(line).results()))
                .map(found -> found.group(1))
                .distinct();
    }

    boolean choosesProfiles() {
        return documents().stream()
                .flatMap(document -> Stream.of(document.getPropertyNames()))
                .anyMatch(key -> key.startsWith(SettingNames.ACTIVE_PROFILES));
    }

    /** A document with a condition such as "!name" is not loaded while that profile is active. */
    private Stream<String> conditions() {
        return filesInFolder()
                .filter(file -> READ_BY_SPRING.matcher(file.getName()).matches())
                .flatMap(file -> {
                    try (InputStream text = new FileInputStream(file)) {
                        return new String(text.readNBytes(Sizes.MIB), UTF_8)
                                .lines()
                                .filter(line -> line.contains("on-profile"));
                    } catch (IOException e) {
                        return Stream.empty(); // Spring reports a file that it needs and cannot read
                    }
                });
    }

    private Stream<File> filesInFolder() {
        return Stream.ofNullable(folder.toFile().listFiles(File::isFile))
                .flatMap(Stream::of)
                .sorted();
    }

    void review(Consumer<String> warn) {
        List<MapPropertySource> documents = documents();
        String values = documents.stream()
                .map(document -> document.getSource().values().toString())
                .collect(Collectors.joining());
        for (MapPropertySource document : documents) {
            String file = fileOf(document).orElseThrow();
            for (String key : document.getPropertyNames()) {
                boolean feedsAPlaceholder = values.contains("${" + key);
                if (!feedsAPlaceholder) {
                    reviewKey(file, key, String.valueOf(document.getProperty(key)), warn);
                }
            }
        }
        filesInFolder()
                .map(File::getName)
                .filter(name -> LOOKS_LIKE_SETTINGS.matcher(name).matches()
                        && !READ_BY_SPRING.matcher(name).matches())
                .filter(name -> documents.stream()
                        .noneMatch(document -> document.getName().contains(name + "]")))
                .forEach(name -> warn.accept(folder.resolve(Spelling.shown(name))
                        + " is not read. The settings file is application.yaml or application.properties."));
    }

    private static void reviewKey(String file, String indexedKey, String value, Consumer<String> warn) {
        String key = indexedKey.replaceFirst("\\[\\d+]$", "");
        String firstPart = key.split("\\.", 2)[0];
        boolean group = SettingNames.typeOf(key).filter(SettingNames::isGroup).isPresent();
        // Spring gives the name "document" to a YAML document that is only text.
        if ((group || key.equals("document")) && !value.isBlank()) {
            Matcher setting = NO_SPACE_AFTER_COLON.matcher(value);
            throw new SettingException(
                    setting.lookingAt()
                            ? "In %s, write \"%s: VALUE\", with a colon and a space.".formatted(file, setting.group(1))
                            : "In %s, %s must have settings below it, each as \"name: VALUE\"."
                                    .formatted(file, group ? key : SettingNames.PREFIX));
        }
        if (SettingNames.isPrefix(firstPart) || key.equals(SettingNames.ACTIVE_PROFILES)) {
            return; // binding refuses a key that is unknown
        }
        String start = "In " + file + ", " + Spelling.shown(key);
        Optional<String> meant = SettingNames.nestedIn(key);
        if (meant.isPresent()) {
            throw new SettingException(start + " is not a setting. Did you mean " + meant.get()
                    + "? In YAML, do not indent " + SettingNames.PREFIX + ".");
        }
        meant = SettingNames.nearest(key);
        if (meant.isPresent()) {
            throw new SettingException(start + " is not a setting. Did you mean " + meant.get() + "?");
        } else if (SettingNames.resemblesPrefix(firstPart)) {
            throw new SettingException(start + " is not a setting. Names begin with " + SettingNames.PREFIX + ".");
        }
        meant = SettingNames.nearestWithoutPrefix(key);
        if (meant.isPresent()) {
            throw new SettingException(start + " is not a setting. Did you mean " + meant.get()
                    + "? In YAML, indent each part below the one before it.");
        } else if (!OF_SPRING.matcher(key).matches() || SettingNames.isUnusedBySpring(key)) {
            warn.accept(start + " is not a setting, and is ignored.");
        }
    }
}
