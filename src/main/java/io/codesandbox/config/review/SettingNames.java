package io.codesandbox.config.review;

import static io.codesandbox.config.SettingException.asVariable;
import static java.util.Objects.requireNonNull;

import io.codesandbox.config.SandboxProperties;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.core.ResolvableType;
import org.springframework.util.AntPathMatcher;

/** The names of the settings, taken from {@link SandboxProperties}, and what a name that is none of them may have meant. */
public final class SettingNames {
    static final String PREFIX = "code-sandbox";
    static final String ACTIVE_PROFILES = "spring.profiles.active";

    static final List<String> WITHOUT_PREFIX = List.of("CONTAINER_IMAGE", "CONTAINER_LANGUAGE");

    private static final List<String> MEANT_AS_ACTIVE_PROFILES = List.of(
            ACTIVE_PROFILES,
            "spring.profile",
            "spring.active.profiles",
            "code-sandbox.profile",
            "code-sandbox.profiles.active",
            "code-sandbox.spring.profiles.active");
    private static final int MAX_LENGTH = 120;
    private static final AntPathMatcher DOTTED = new AntPathMatcher(".");

    /** The settings and their groups. A "*" stands for a name of the user's, such as a sandbox profile's. */
    private static final Map<String, Class<?>> TYPES = new LinkedHashMap<>();

    static {
        add(PREFIX, ResolvableType.forClass(SandboxProperties.class));
    }

    private SettingNames() {}

    private static void add(String name, ResolvableType type) {
        TYPES.put(name, type.toClass());
        if (type.toClass() == Map.class) {
            add(name + ".*", type.getGeneric(1));
        } else if (type.toClass().isRecord()) {
            for (RecordComponent component : type.toClass().getRecordComponents()) {
                add(name + "." + keyOf(component), ResolvableType.forType(component.getGenericType()));
            }
        }
    }

    static String keyOf(RecordComponent component) {
        return component.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }

    static boolean isGroup(Class<?> type) {
        return type.isRecord() || type == Map.class;
    }

    /** The type of what a key names, in any spelling that Spring takes. */
    static Optional<Class<?>> typeOf(String key) {
        String name = key.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");

        return TYPES.keySet().stream()
                .filter(known -> DOTTED.match(known.replace("-", ""), name))
                .findFirst()
                .map(TYPES::get);
    }

    /** The setting that a variable is: CODE_SANDBOX_MAX_SESSIONS, or CODESANDBOX_MAXSESSIONS as Spring prefers it. */
    static Optional<String> ofVariable(String variable) {
        return candidates(variable).stream()
                .filter(name -> List.of(asVariable(name), asVariable(name.replace("-", "")))
                        .contains(asVariable(variable)))
                .findFirst();
    }

    /** The setting that a whole name, of a key or a variable, is or nearly is. */
    static Optional<String> nearest(String typed) {
        String plain = Spelling.plain(typed).replace("sandboxmcp", "sandbox");
        String sorted = Spelling.sorted(typed);
        Set<String> names = candidates(typed);
        for (int slips = 0; slips <= Spelling.MOST_SLIPS; slips++) {
            for (String name : names) {
                boolean near = Spelling.isWithin(slips, plain, Spelling.plain(name))
                        || Spelling.isWithin(slips, sorted, Spelling.sorted(name));
                if (near && slips <= Spelling.tolerance(name.substring(PREFIX.length()))) {
                    return Optional.of(name);
                }
            }
        }
        return MEANT_AS_ACTIVE_PROFILES.stream().anyMatch(name -> Spelling.isNear(typed, name))
                ? Optional.of(ACTIVE_PROFILES)
                : Optional.empty();
    }

    /** The same for a key or a flag, whose prefix may also be missing or, by wrong indentation, lie below another key. */
    public static Optional<String> nearestToKey(String typed) {
        return nearest(typed).or(() -> nearest(PREFIX + "." + typed.replaceFirst(".*\\." + PREFIX + "\\.", "")));
    }

    /** Every setting. A variable does not show where the user's own name ends, so "*" becomes each run of its words. */
    private static Set<String> candidates(String typed) {
        List<String> words = Spelling.words(typed.substring(0, Math.min(typed.length(), MAX_LENGTH)));
        List<String> settings = TYPES.keySet().stream()
                .filter(name -> !isGroup(requireNonNull(TYPES.get(name))))
                .toList();
        Set<String> names = new LinkedHashSet<>();
        for (int from = 0; from < words.size(); from++) {
            for (int to = from + 1; to <= words.size(); to++) {
                String own = String.join("-", words.subList(from, to));
                settings.forEach(name -> names.add(name.replace("*", own)));
            }
        }
        return names;
    }
}
