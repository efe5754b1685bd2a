package io.codesandbox.operator;

import java.util.List;
import java.util.stream.Stream;

/** Changes a list of settings that are given as {@code --name=value}. */
public final class Flags {
    private Flags() {}

    /** For commands, which need no web server even under the dev profile, and whose port may be taken. */
    public static List<String> withoutWebServer(List<String> flags) {
        return replace(flags, "--spring.main.web-application-type=none");
    }

    /** Spring would join two values of one name with a comma. */
    public static List<String> replace(List<String> flags, String flag) {
        String name = flag.substring(0, flag.indexOf('=') + 1);
        return Stream.concat(flags.stream().filter(other -> !other.startsWith(name)), Stream.of(flag))
                .toList();
    }
}
