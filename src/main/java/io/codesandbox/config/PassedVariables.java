package io.codesandbox.config;

import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's environment variables that the operator lets one-shot runs see. */
public final class PassedVariables {
    private static final Logger log = LoggerFactory.getLogger(PassedVariables.class);
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{0,255}");
    static final int MAX_TOTAL_BYTES = 96 * Sizes.KIB;

    private final Map<String, String> values = new LinkedHashMap<>();

    public PassedVariables(List<String> names, Map<String, String> environment) {
        int total = 0;
        for (String name : names) {
            if (!NAME.matcher(name).matches()) {
                // The message does not quote the entry, since the likely mistake is NAME=secret.
                throw new SettingException("--pass-through-env takes variable names without values, such as A,B.");
            }
            String value = environment.get(name);
            if (value == null) {
                log.warn(
                        "--pass-through-env names {}, which is not set. Some clients pass on only listed variables.",
                        name);
            } else {
                values.put(name, value);
                total += name.length() + Utf8.size(value);
            }
        }
        if (total > MAX_TOTAL_BYTES) {
            throw new SettingException(
                    "--pass-through-env passes more than " + Sizes.words(MAX_TOTAL_BYTES) + ". Name fewer variables.");
        }
    }

    public Map<String, String> values() {
        return Collections.unmodifiableMap(values);
    }
}
