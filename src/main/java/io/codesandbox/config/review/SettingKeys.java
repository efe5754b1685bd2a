package io.codesandbox.config.review;

import io.codesandbox.config.SettingException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reviews a key that the user wrote. Spring's binder refuses an unknown one below our prefix, so this looks for the slips
 * that the binder never sees.
 */
final class SettingKeys {
    private static final Pattern USED_BY_SPRING = Pattern.compile(
            "spring\\.(profiles\\.(active|include|default|group|validate)|ai|application|config|lifecycle|main|threads|web)([.\\[].*)?"
                    + "|(server|management|logging|info)\\..*|debug|trace|CONTAINER_(IMAGE|LANGUAGE)");
    private static final Pattern NO_SPACE_AFTER_COLON = Pattern.compile("([\\w.-]{1,60})[:=]");

    private static final List<String> PREFIXES = List.of(SettingNames.PREFIX, "code-sandbox-mcp");
    private static final String INDENTING =
            " In YAML, do not indent code-sandbox, and indent each part below the one before it.";

    private SettingKeys() {}

    static void review(UserSource source, String indexedKey, String value, Consumer<String> warn) {
        String key = indexedKey.replaceFirst("\\[\\d+]$", "");
        if (source.isFile()) {
            requireSettingsBelowGroup(source.place, key, value);
        }
        reviewName(source, key, warn);
    }

    private static void requireSettingsBelowGroup(String file, String key, String value) {
        boolean group = SettingNames.typeOf(key).filter(SettingNames::isGroup).isPresent();
        // Spring gives the name "document" to a YAML document that is only text.
        if ((group || key.equals("document")) && !value.isBlank()) {
            Matcher setting = NO_SPACE_AFTER_COLON.matcher(value);
            String remedy = setting.lookingAt()
                    ? "write \"" + setting.group(1) + ": VALUE\", with a colon and a space."
                    : (group ? key : SettingNames.PREFIX) + " must have settings below it, each as \"name: VALUE\".";
            throw new SettingException("In " + file + ", " + remedy);
        }
    }

    /** An empty text or list is a value: it turns off what a profile has set. */
    static boolean isUnset(String key, String value, Consumer<String> warn) {
        Optional<Class<?>> type = SettingNames.typeOf(key)
                .filter(found -> value.isBlank() && found != String.class && found != List.class);
        if (type.isPresent() && !SettingNames.isGroup(type.get())) {
            warn.accept(Spelling.shown(key) + " has an empty value, which is ignored.");
        }
        return type.isPresent();
    }

    private static void reviewName(UserSource source, String key, Consumer<String> warn) {
        String firstPart = Spelling.plain(key.split("\\.", 2)[0]);
        if (firstPart.equals(Spelling.plain(SettingNames.PREFIX)) || key.equals(SettingNames.ACTIVE_PROFILES)) {
            return;
        }
        String dashes = source.isFile() ? "" : "--";
        String complaint =
                (source.isFile() ? "In " + source.place + ", " : dashes) + Spelling.shown(key) + " is not a setting";
        Optional<String> meant = SettingNames.nearestToKey(key);
        if (meant.isPresent()) {
            String indenting = source.place.endsWith("ml") ? INDENTING : "";
            throw new SettingException(complaint + ". Did you mean " + dashes + meant.get() + "?" + indenting);
        } else if (firstPart.equals("sandbox")
                || PREFIXES.stream().anyMatch(each -> Spelling.isNear(firstPart, each))) {
            throw new SettingException(complaint + ". Names begin with " + SettingNames.PREFIX + ".");
        } else if (!USED_BY_SPRING.matcher(key).matches()) {
            warn.accept(complaint + ", and is ignored.");
        }
    }
}
