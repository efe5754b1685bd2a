package io.codesandbox.environment.ecosystems;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * The registries and proxies in a project's settings. Node finds a host in much that does not look like an address, so
 * only a plain one is taken, whose host the plan can show.
 */
final class NodeRegistries {
    private static final Pattern PLAIN = Pattern.compile(
            "(?i)https?://(?:[\\w.~%:+=!&*,-]*@)?(?:[\\w.-]+|\\[[\\da-f:.]+])(?::\\d+)?(?:/[^\\s\\\\\"']*)?");
    /** Wherever Python ends a line, since the recipe picks the lines. */
    private static final Pattern LINE_END = Pattern.compile("\\R|[\\x1c-\\x1e]");

    private static final Pattern NPM_SETTING =
            Pattern.compile("(?U)[\\s\\x1f]*((?:@[^:=]+:)?registry|(?:https?-)?proxy)[\\s\\x1f]*=(.*)");
    private static final Set<String> YARN_SETTINGS = Set.of("npmRegistryServer", "httpProxy", "httpsProxy");

    private final String path;
    private final List<String> addresses = new ArrayList<>();
    /** YAML's aliases can make a loop. */
    private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());

    private NodeRegistries(String path) {
        this.path = path;
    }

    static List<String> in(String path, String text) {
        NodeRegistries found = new NodeRegistries(path);
        if (path.endsWith(".npmrc")) {
            LINE_END.splitAsStream(text).forEach(found::addNpmLine);
        } else if (path.endsWith(".yarnrc.yml")) {
            try {
                found.addYarnSettings(new Yaml(new SafeConstructor(new LoaderOptions())).load(text));
            } catch (YAMLException e) {
                // The parser's message quotes the file, which may hold a token.
                throw ProjectFiles.refusal(path + " is not valid YAML.");
            }
        }
        return found.addresses;
    }

    private void addNpmLine(String line) {
        Matcher setting = NPM_SETTING.matcher(line);
        if (setting.matches()) {
            String value = setting.group(2).replaceFirst("\\s[#;].*", "").strip();
            add(setting.group(1), value.replaceFirst("^([\"'])(.*)\\1$", "$2"));
        }
    }

    private void addYarnSettings(@Nullable Object node) {
        if (node instanceof Map<?, ?> settings && visited.add(settings)) {
            settings.forEach((key, value) -> {
                if (YARN_SETTINGS.contains(String.valueOf(key))) {
                    add(String.valueOf(key), String.valueOf(value));
                } else {
                    addYarnSettings(value);
                }
            });
        }
    }

    private void add(String key, String value) {
        if (PLAIN.matcher(value).matches()) {
            addresses.add(value);
        } else if (!value.matches("|false|null")) {
            throw ProjectFiles.refusal(
                    path + " sets " + key
                            + " to something other than a plain address. Write it like https://host/path, and set any variable that it names.");
        }
    }
}
