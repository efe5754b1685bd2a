package io.codesandbox.cli;

import io.codesandbox.config.SettingException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * The command line, with the flags that every command takes set apart. That is all the parsing that the server needs,
 * so its start does not load picocli.
 *
 * @param settings the {@code --name=value} arguments for Spring
 * @param command the rest, for {@link Commands}; empty for the server
 */
public record Arguments(List<String> settings, boolean debug, List<String> command) {

    public static Arguments parse(List<String> arguments) {
        if (arguments.contains("--version")) {
            return new Arguments(List.of(), false, List.of("--version"));
        }
        if (arguments.contains("--help") || arguments.contains("-h")) {
            String first = arguments.get(0);
            return new Arguments(
                    List.of(), false, first.startsWith("-") ? List.of("--help") : List.of(first, "--help"));
        }
        Deque<String> rest = new ArrayDeque<>(arguments);
        List<String> command = new ArrayList<>();
        List<String> settings = new ArrayList<>();
        List<String> passed = new ArrayList<>();
        boolean debug = false;
        while (!rest.isEmpty()) {
            String argument = rest.pop();
            String name = argument.split("=", 2)[0];
            if (name.equals("--pass-through-env")) {
                passed.add(value(argument, rest));
            } else if (name.matches("--(code-sandbox|spring|server|management|logging)\\.\\S+")) {
                settings.add(name + "=" + value(argument, rest));
            } else if (name.equals("--debug") || name.equals("--trace")) {
                debug = !argument.equals(name + "=false");
            } else {
                command.add(argument);
            }
        }
        if (!passed.isEmpty()) {
            settings.add("--code-sandbox.pass-through-env=" + String.join(",", passed));
        }
        return new Arguments(settings, debug, command);
    }

    /** The value after "=", or else the next argument. */
    private static String value(String argument, Deque<String> rest) {
        if (argument.contains("=")) {
            return argument.substring(argument.indexOf('=') + 1);
        }
        if (rest.isEmpty() || rest.getFirst().startsWith("--")) {
            throw new SettingException(argument + " needs a value.");
        }
        return rest.pop();
    }
}
