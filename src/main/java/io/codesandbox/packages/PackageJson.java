package io.codesandbox.packages;

import io.codesandbox.config.SettingException;
import io.codesandbox.config.TextFile;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the dependencies and development dependencies of a package.json. */
final class PackageJson {
    private PackageJson() {}

    /** {@code notes} is told what is passed over. */
    static List<AddedPackage> read(Path file, Consumer<String> notes) {
        JsonNode project = parse(file);
        if (project.has("lockfileVersion")) {
            throw new SettingException(file + " is a lock file. Give the package.json beside it.");
        }
        for (String section : List.of("optionalDependencies", "peerDependencies", "workspaces", "overrides")) {
            if (!project.path(section).isEmpty()) {
                notes.accept("Passing over \"" + section + "\" in " + file + ".");
            }
        }
        Map<String, AddedPackage> byName = new LinkedHashMap<>();
        for (String section : List.of("dependencies", "devDependencies")) {
            JsonNode ranges = project.path(section);
            if (project.hasNonNull(section) && !ranges.isObject()) {
                throw new SettingException(file + ": \"" + section + "\" must be an object of names and versions.");
            }
            for (Map.Entry<String, JsonNode> entry : ranges.properties()) {
                try {
                    byName.put(entry.getKey(), dependency(entry.getKey(), entry.getValue()));
                } catch (IllegalArgumentException e) {
                    throw new SettingException(file + ", in \"" + section + "\": " + e.getMessage());
                }
            }
        }
        return List.copyOf(byName.values());
    }

    private static JsonNode parse(Path file) {
        try {
            return JsonMapper.shared().readTree(TextFile.read(file));
        } catch (JacksonException e) {
            TokenStreamLocation place = e.getLocation();
            throw new SettingException(
                    file + " is not valid JSON" + (place == null ? "" : " at line " + place.getLineNr())
                            + ". Like npm, this takes no comments, single quotes or trailing commas.");
        }
    }

    private static AddedPackage dependency(String name, JsonNode range) {
        if (!range.isString()) {
            throw new IllegalArgumentException("the version of " + AddedPackage.quote(name) + " must be in quotes.");
        }
        String version = range.asString().strip();
        return AddedPackage.parse(AddedPackage.Registry.NPM, version.isEmpty() ? name : name + "@" + version);
    }
}
