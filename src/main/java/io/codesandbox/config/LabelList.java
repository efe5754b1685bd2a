package io.codesandbox.config;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads a setting that lists labels as key=value, in the form that both Kubernetes and the local engines take. */
final class LabelList {
    static final String DNS_NAME = "[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?";

    private static final String WORD = "[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?";
    private static final Pattern ENTRY = Pattern.compile("(" + DNS_NAME + "/)?" + WORD + "=(" + WORD + ")?");

    private LabelList() {}

    static Map<String, String> parse(String key, List<String> entries) {
        Map<String, String> labels = new TreeMap<>();
        for (String entry : entries) {
            if (!ENTRY.matcher(entry).matches()) {
                throw SettingException.about(
                        key,
                        "must be labels, each as key=value, of up to 63 letters, digits, dots, hyphens and underscores.");
            }
            labels.put(entry.substring(0, entry.indexOf('=')), entry.substring(entry.indexOf('=') + 1));
        }
        return labels;
    }
}
