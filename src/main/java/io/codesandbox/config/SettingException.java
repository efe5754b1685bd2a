package io.codesandbox.config;

import java.util.Locale;

/** A setting or flag that cannot be used. The message names it. */
public final class SettingException extends RuntimeException {
    public SettingException(String message) {
        super(message);
    }

    /** {@code key}: the name below {@code code-sandbox.}. */
    static SettingException about(String key, String predicate) {
        return new SettingException(name("code-sandbox." + key) + " " + predicate);
    }

    /** A property with the variable that sets it, since the user may have written either. */
    public static String name(String property) {
        return property.startsWith("code-sandbox.profiles.") ? property : property + " (" + asVariable(property) + ")";
    }

    public static String asVariable(String property) {
        return property.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }
}
