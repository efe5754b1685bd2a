package io.codesandbox.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.config.SettingException;
import io.codesandbox.config.TextFile;
import io.codesandbox.model.AddedPackage;
import io.codesandbox.model.AddedPackage.Registry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.core.io.ClassPathResource;

/** The packages of a file that is given with -r. */
final class DependencyFile {
    /** A line of the toolbox's lock for a Python package: HASH  NAME-VERSION-BUILD.conda. */
    private static final Pattern LOCKED = Pattern.compile("(?m)^\\w+  (\\S+)-([^-\\s]+)-[^-\\s]*py[^-\\s]*$");

    private static final Map<String, String> PIP_NAMES = Map.of(
            "python-duckdb",
            "duckdb",
            "python-tzdata",
            "tzdata",
            "matplotlib-base",
            "matplotlib",
            "seaborn-base",
            "seaborn");

    private DependencyFile() {}

    /**
     * Most projects pin something that is built in, and built-in packages keep their versions. So such a pin is dropped,
     * and {@code notes} is told.
     */
    static List<AddedPackage> read(Path file, Consumer<String> notes) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        if (name.matches(".*\\.(ya?ml|toml|lock|cfg|py)|pipfile")) {
            throw new SettingException("-r takes a requirements.txt or a package.json, and " + file + " is neither.");
        }
        boolean json =
                name.endsWith(".json") || TextFile.read(file).stripLeading().startsWith("{");
        List<AddedPackage> packages = json ? PackageJson.read(file, notes) : RequirementsFile.read(file, notes);
        if (packages.isEmpty()) {
            throw new SettingException(file + " lists no packages.");
        }
        Map<String, String> builtIn = json ? builtInNpmVersions() : builtInPipVersions();
        return packages.stream()
                .map(added -> {
                    String version = builtIn.get(added.registry().canonical(added.name()));
                    if (version == null || added.version().isEmpty()) {
                        return added;
                    }
                    if (!added.version().equals("==" + version)) {
                        notes.accept("Keeping the built-in %s %s, where the file has %s."
                                .formatted(added.name(), version, added.name() + added.version()));
                    }
                    return added.withoutVersion();
                })
                .toList();
    }

    private static Map<String, String> builtInPipVersions() {
        return LOCKED.matcher(lock())
                .results()
                .collect(Collectors.toMap(
                        line -> PIP_NAMES.getOrDefault(line.group(1), Registry.PIP.canonical(line.group(1))),
                        line -> line.group(2),
                        (first, second) -> first));
    }

    private static Map<String, String> builtInNpmVersions() {
        return Pattern.compile("  (typescript)-([^-]+)-")
                .matcher(lock())
                .results()
                .collect(Collectors.toMap(line -> line.group(1), line -> line.group(2)));
    }

    private static String lock() {
        try {
            return new ClassPathResource("containers/toolbox/linux-64.lock").getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
