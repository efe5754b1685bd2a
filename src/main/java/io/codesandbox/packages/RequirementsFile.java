package io.codesandbox.packages;

import io.codesandbox.config.SettingException;
import io.codesandbox.config.TextFile;
import io.codesandbox.packages.AddedPackage.Registry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads pip's requirements format. A line that would fetch from anywhere but the index is refused by its number. */
final class RequirementsFile {
    private static final int MAX_FILES = 50;

    private static final Pattern INCLUDE = Pattern.compile("(?:-r ?|--requirement[ =])[\"']?(.+?)[\"']?");
    private static final Pattern HASH = Pattern.compile(" --hash[ =]\\w+:\\p{XDigit}+");
    private static final Pattern OWN_PROJECT = Pattern.compile("(-e ?|--editable[ =])?\\./?(\\[[\\w, -]*])?");
    private static final Pattern PREFERENCE =
            Pattern.compile("--(prefer-binary|only-binary|no-binary|require-hashes|use-feature)\\b.*");
    private static final Pattern INDEX =
            Pattern.compile("(-i|-f|--index-url|--extra-index-url|--find-links|--no-index|--trusted-host).*");

    private final Consumer<String> notes;
    private final Set<Path> visited = new HashSet<>();
    private final List<AddedPackage> packages = new ArrayList<>();

    private RequirementsFile(Consumer<String> notes) {
        this.notes = notes;
    }

    /** {@code notes} is told what is passed over. */
    static List<AddedPackage> read(Path file, Consumer<String> notes) {
        RequirementsFile reader = new RequirementsFile(notes);
        reader.include(file);
        return reader.packages;
    }

    private void include(Path file) {
        if (!visited.add(file.toAbsolutePath().normalize())) {
            return;
        }
        if (visited.size() > MAX_FILES) {
            throw new SettingException("More than " + MAX_FILES + " requirements files include each other.");
        }
        List<String> lines =
                TextFile.read(file).lines().map(PackageList::content).toList();
        int next = 0;
        while (next < lines.size()) {
            String place = file + ", line " + (next + 1) + ": ";
            StringBuilder joined = new StringBuilder();
            boolean continued = true;
            while (continued && next < lines.size()) {
                String line = lines.get(next++);
                continued = line.endsWith("\\");
                joined.append(line, 0, line.length() - (continued ? 1 : 0));
            }
            try {
                take(joined.toString().strip(), file);
            } catch (IllegalArgumentException e) {
                throw new SettingException(place + e.getMessage());
            }
        }
    }

    private void take(String line, Path file) {
        Matcher included = INCLUDE.matcher(line);
        if (included.matches() && !line.contains("://")) {
            include(file.resolveSibling(included.group(1)));
        } else if (OWN_PROJECT.matcher(line).matches()) {
            notes.accept("Passing over " + AddedPackage.quote(line)
                    + ": that is the project itself, and its own dependencies are not read.");
        } else if (PREFERENCE.matcher(line).matches()) {
            notes.accept("Passing over the option " + AddedPackage.quote(line) + ".");
        } else if (INDEX.matcher(line).matches()) {
            throw new IllegalArgumentException(
                    "a file cannot choose the index. Take that line out, and set PIP_INDEX_URL.");
        } else if (line.startsWith("-c") || line.startsWith("--constraint")) {
            throw new IllegalArgumentException(
                    "constraints files are not read. Take that line out, and give the versions with the names.");
        } else if (!line.isEmpty()) {
            String spec = HASH.matcher(line).replaceAll("");
            if (!spec.equals(line)) {
                notes.accept("The hashes are not checked: only names and versions are taken.");
            }
            packages.add(AddedPackage.parse(Registry.PIP, spec));
        }
    }
}
