package io.codesandbox.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.codesandbox.support.Sha256;
import io.codesandbox.support.Sizes;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A digest of all that the settings come from, taken without Spring: flags, variables, system properties and the files
 * of the config folder. Two starts of one build with the same fingerprint have the same settings.
 */
public final class SettingsFingerprint {
    /** How the names that Spring or this server reads begin, in capitals and without separators. */
    private static final List<String> PREFIXES =
            List.of("CODESANDBOX", "CONTAINER", "SPRING", "SERVER", "MANAGEMENT", "TZ");

    private static final int MAX_FILES = 64;
    private static final int MAX_FILE_BYTES = 256 * Sizes.KIB;

    private SettingsFingerprint() {}

    /** Empty where the settings may depend on more than it can see. */
    public static Optional<String> of(List<String> flags, UserFolders user, Properties properties) {
        StringBuilder text = new StringBuilder();
        append(text, "home", user.home().toString());
        for (String flag : flags) {
            int equals = flag.indexOf('=');
            append(text, flag.substring(0, equals), flag.substring(equals + 1));
        }
        long variableChars = 0;
        for (Map.Entry<String, String> variable : new TreeMap<>(user.variables()).entrySet()) {
            appendIfSetting(text, variable.getKey(), variable.getValue());
            if (mayBeMeantForUs(variable.getKey())) {
                append(text, variable.getKey(), ""); // it may be a near miss, which stops the start
            }
            variableChars += variable.getKey().length() + variable.getValue().length();
        }
        for (String name : new TreeSet<>(properties.stringPropertyNames())) {
            appendIfSetting(text, name, properties.getProperty(name, ""));
        }
        boolean mayPassTooMuch = 3 * variableChars > PassedVariables.MAX_TOTAL_BYTES;
        boolean readsElsewhere = plain(text.toString()).contains("SPRINGCONFIG");
        // A placeholder can bring in any variable.
        if (mayPassTooMuch || readsElsewhere || !appendFiles(text, user.config()) || text.indexOf("${") >= 0) {
            return Optional.empty();
        }
        return Optional.of(Sha256.of(text.toString()));
    }

    /** Whether a variable's name is near enough to ours that the review of settings looks at it. */
    public static boolean mayBeMeantForUs(String variable) {
        return plain(variable).contains("SAND") || plain(variable).contains("BOX");
    }

    private static void appendIfSetting(StringBuilder text, String name, String value) {
        for (String prefix : PREFIXES) {
            if (plain(name).startsWith(prefix)) {
                append(text, name, value);
            }
        }
    }

    private static void append(StringBuilder text, String name, String value) {
        // No reply names the audit log, so a script that gives each run a log of its own still has one fingerprint.
        boolean anyWillDo = plain(name).equals("CODESANDBOXAUDITLOG")
                && UserFolders.parseAbsolute(value).isPresent()
                && !value.contains("$");
        String counted = anyWillDo ? "/" : value;
        text.append(name.length() + ":" + name + counted.length() + ":" + counted);
    }

    private static String plain(String name) {
        return name.replace("_", "").replace("-", "").replace(".", "").toUpperCase(Locale.ROOT);
    }

    /** Returns false if they cannot all be read. */
    private static boolean appendFiles(StringBuilder text, Path folder) {
        String[] names = folder.toFile().list();
        if (names == null || names.length > MAX_FILES) {
            return !folder.toFile().exists();
        }
        Arrays.sort(names);
        for (String name : names) {
            File file = new File(folder.toFile(), name);
            if (!file.isFile()) {
                continue;
            }
            try (InputStream content = new FileInputStream(file)) {
                append(text, "file " + name, new String(content.readNBytes(MAX_FILE_BYTES), ISO_8859_1));
                if (content.read() >= 0) {
                    return false;
                }
            } catch (IOException e) {
                return false;
            }
        }
        return true;
    }
}
