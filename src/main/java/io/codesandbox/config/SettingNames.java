package io.codesandbox.config;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The names of the settings, taken from {@link SandboxProperties}, and what a name that is none of them may have meant. */
public final class SettingNames {
    static final String PREFIX = "code-sandbox";
    static final String ACTIVE_PROFILES = "spring.profiles.active";

    /** Stands for a name of the user's, such as a sandbox profile's. */
    private static final String ANY = "*";

    private static final List<String> MEANT_AS_PREFIX = List.of(PREFIX, "code-sandbox-mcp");
    private static final List<String> MEANT_AS_ACTIVE_PROFILES = List.of(
            ACTIVE_PROFILES,
            "spring.profile",
            "spring.active.profiles",
            "code-sandbox.profile",
            "code-sandbox.profiles.active",
            "code-sandbox.spring.profiles.active");

    private static final Pattern USED_BY_SPRING = Pattern.compile(
            "spring\\.(profiles\\.(active|include|default|group|validate)|ai|application|config|lifecycle|main|threads|web)([.\\[].*)?");

    /** By the name below the prefix. Groups such as {@code kubernetes} have an entry too. */
    private static final Map<String, Class<?>> TYPES = new LinkedHashMap<>();

    static {
        addComponents("", SandboxProperties.class);
    }

    private SettingNames() {}

    private static void addComponents(String start, Class<?> group) {
        for (RecordComponent component : group.getRecordComponents()) {
            String key = start + keyOf(component);
            Class<?> type = component.getType();
            TYPES.put(key, type);
            if (type == Map.class) {
                key += "." + ANY;
                type = (Class<?>) ((ParameterizedType) component.getGenericType()).getActualTypeArguments()[1];
                TYPES.put(key, type);
            }
            if (type.isRecord()) {
                addComponents(key + ".", type);
            }
        }
    }

    static String keyOf(RecordComponent component) {
        return component.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }

    static boolean isGroup(Class<?> type) {
        return type.isRecord() || type == Map.class;
    }

    /** The type of what a property names, in any spelling that Spring takes. */
    static Optional<Class<?>> typeOf(String property) {
        List<String> parts = List.of(property.split("\\.", -1));
        if (!isPrefix(parts.get(0))) {
            return Optional.empty();
        }
        List<String> below = parts.subList(1, parts.size());
        if (below.isEmpty()) {
            return Optional.of(SandboxProperties.class);
        }
        return TYPES.keySet().stream()
                .filter(key -> Spelling.plain(filledIn(key, below)).equals(Spelling.plain(String.join(".", below)))
                        && key.split("\\.", -1).length == below.size())
                .findFirst()
                .map(TYPES::get);
    }

    static boolean isPrefix(String firstPart) {
        return Spelling.plain(firstPart).equals(Spelling.plain(PREFIX));
    }

    /** The setting that ends a name, as in spring.code-sandbox.memory, which too much indentation makes. */
    static Optional<String> nestedIn(String name) {
        int start = name.indexOf("." + PREFIX + ".") + 1;
        return Optional.of(name.substring(start))
                .filter(rest -> start > 0 && typeOf(rest).isPresent());
    }

    /** Whether a name of Spring's is outside all the groups that this server's parts read. */
    static boolean isUnusedBySpring(String name) {
        return name.startsWith("spring.") && !USED_BY_SPRING.matcher(name).matches();
    }

    /** Whether the first part of a name was probably meant as the prefix. */
    static boolean resemblesPrefix(String firstPart) {
        return Spelling.plain(firstPart).equals("sandbox")
                || MEANT_AS_PREFIX.stream().anyMatch(prefix -> Spelling.isNear(firstPart, prefix));
    }

    /** The setting that a whole name, of a property or a variable, is or nearly is. */
    static Optional<String> nearest(String typed) {
        List<String> parts = List.of(typed.split("\\.", -1));
        List<String> below = parts.subList(1, parts.size());
        String nearest = null;
        int fewestSlips = Integer.MAX_VALUE;
        for (Map.Entry<String, Class<?>> setting : TYPES.entrySet()) {
            String key = filledIn(setting.getKey(), below);
            int slips = MEANT_AS_PREFIX.stream()
                    .mapToInt(prefix -> Spelling.slips(typed, prefix + key))
                    .min()
                    .orElseThrow();
            if (!isGroup(setting.getValue())
                    && !key.contains(ANY)
                    && slips <= Spelling.tolerance(key)
                    && slips < fewestSlips) {
                nearest = PREFIX + "." + key;
                fewestSlips = slips;
            }
        }
        boolean aboutProfiles = MEANT_AS_ACTIVE_PROFILES.stream().anyMatch(name -> Spelling.isNear(typed, name));
        return Optional.ofNullable(nearest == null && aboutProfiles ? ACTIVE_PROFILES : nearest);
    }

    /** The setting that an unknown flag's name, less its dashes, may have meant. */
    public static Optional<String> nearestToFlag(String typed) {
        return nearest(typed).or(() -> nearestWithoutPrefix(typed));
    }

    /** The setting that a name without its prefix is or nearly is. */
    static Optional<String> nearestWithoutPrefix(String typed) {
        return nearest(PREFIX + "." + typed);
    }

    /** The key, with the user's own name in the place of {@link #ANY}. */
    private static String filledIn(String key, List<String> typedParts) {
        int place = List.of(key.split("\\.", -1)).indexOf(ANY);
        return place < 0 || place >= typedParts.size() ? key : key.replace(ANY, typedParts.get(place));
    }

    static String asVariable(String property) {
        return property.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }
}
