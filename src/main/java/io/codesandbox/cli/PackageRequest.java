package io.codesandbox.cli;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.SettingException;
import io.codesandbox.model.AddedPackage.Registry;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What follows {@code packages} on the command line.
 *
 * @param files those given with -r
 */
record PackageRequest(Verb verb, List<Named> names, List<Path> files) {
    /** The word after {@code packages}. */
    enum Verb {
        ADD,
        REMOVE,
        LIST
    }

    /** A package as it was typed. {@code registry}: null if no flag gave one. */
    record Named(@Nullable Registry registry, String text) {}

    static PackageRequest parse(List<String> words) {
        Deque<String> rest = new ArrayDeque<>(words);
        Verb verb = switch (requireNonNullElse(rest.poll(), "")) {
            case "add" -> Verb.ADD;
            case "remove" -> Verb.REMOVE;
            case "list" -> Verb.LIST;
            default ->
                throw new SettingException("After packages comes add, remove or list. Run with --help to see how.");
        };
        if (verb == Verb.LIST && !rest.isEmpty()) {
            throw new SettingException("packages list takes no names.");
        }
        List<Named> names = new ArrayList<>();
        List<Path> files = new ArrayList<>();
        Registry registry = null;
        while (!rest.isEmpty()) {
            String word = rest.pop();
            if (word.equals("--pip") || word.equals("--npm")) {
                registry = word.equals("--pip") ? Registry.PIP : Registry.NPM;
                if (rest.isEmpty()) {
                    applyToAll(registry, names);
                }
            } else if (word.equals("-r")) {
                if (rest.isEmpty()) {
                    throw new SettingException("-r needs a file.");
                }
                files.add(Path.of(rest.pop()));
            } else if (word.startsWith("-")) {
                throw new SettingException(
                        "Unknown argument " + word.split("=", 2)[0] + ". Run with --help to see the choices.");
            } else {
                names.add(new Named(registry, word));
            }
        }
        if (verb != Verb.LIST && names.isEmpty() && files.isEmpty()) {
            throw new SettingException("Name a package, or give -r FILE.");
        }
        return new PackageRequest(verb, names, files);
    }

    /** A flag holds for the names after it. One that comes last, as in "add rich --pip", means those before it. */
    private static void applyToAll(Registry registry, List<Named> names) {
        if (names.stream().anyMatch(named -> named.registry() != null)) {
            throw new SettingException("--" + registry.id() + " needs a name after it.");
        }
        names.replaceAll(named -> new Named(registry, named.text()));
    }
}
