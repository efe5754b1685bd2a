package io.codesandbox.environment;

import io.codesandbox.config.UserFolders;
import io.codesandbox.environment.ecosystems.Ecosystem;
import io.codesandbox.environment.ecosystems.InstallerSettings;
import io.codesandbox.environment.ecosystems.Part;
import io.codesandbox.environment.ecosystems.ProjectFiles;
import io.codesandbox.environment.ecosystems.Toolchain;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.Sha256;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** What {@code prepare} would install for a folder. Making one reads files, and starts nothing. */
public final class Plan {
    private static final int MAX_WATCHED = 5000;
    private static final int MAX_NAMED_FILES = 6;

    private final ProjectFiles project;
    private final PrepareChoices choices;
    private final UserFolders user;
    private final Map<Ecosystem, List<Part>> parts = new LinkedHashMap<>();
    private final List<Toolchain> toolchains;
    private final Manifests manifests;

    Plan(ProjectFiles project, PrepareChoices choices, UserFolders user) {
        this.project = project;
        this.choices = choices;
        this.user = user;
        for (Ecosystem ecosystem : Ecosystem.all()) {
            parts.put(ecosystem, ecosystem.parts(project));
        }
        parts.values().removeIf(List::isEmpty);
        if (parts.isEmpty()) {
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST,
                    "There is no pyproject.toml, requirements.txt, setup.py, environment.yml, package.json, go.mod,"
                            + " Cargo.toml, pom.xml, CMakeLists.txt or Makefile with C sources in " + shownFolder()
                            + ". Name the project's top folder.");
        }
        // The compiler is the layer that most projects can share, so it goes lowest.
        toolchains = parts.entrySet().stream()
                .flatMap(entry -> entry.getKey().toolchains(project, entry.getValue()).stream())
                .distinct()
                .sorted(Comparator.comparing(toolchain -> !toolchain.equals(Toolchain.COMPILER)))
                .toList();
        manifests = Manifests.of(project.root(), inputs().limit(MAX_WATCHED));
        choices.groups().forEach(this::requireMentioned);
    }

    /** Only the recipe can tell what is a group. This catches a slip before anything is fetched. */
    private void requireMentioned(String group) {
        boolean mentioned = parts.values().stream()
                .flatMap(List::stream)
                .flatMap(part -> part.files().stream())
                .filter(file ->
                        file.endsWith(".txt") || file.matches("(.*/)?(pyproject\\.toml|setup\\.py|setup\\.cfg)"))
                .map(file -> file.endsWith(".txt") ? file : project.text(file))
                .anyMatch(text -> words(text).contains(words(group)));
        if (!mentioned) {
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST,
                    "No group, extra or requirements file is named " + WorkspacePath.printable(group)
                            + ". Give --with other names, or --with= for none.");
        }
    }

    private static String words(String text) {
        return " " + text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", " ") + " ";
    }

    /** Manifests come first, so that sources cannot crowd them out. A new one at the top makes a new part. */
    private Stream<String> inputs() {
        Stream<String> atTop = Ecosystem.all().stream().flatMap(ecosystem -> ecosystem.manifestNames().stream());
        Stream<String> ofParts = parts.entrySet().stream()
                .flatMap(entry -> entry.getValue().stream()
                        .flatMap(part -> Stream.concat(
                                entry.getKey().manifestNames().stream().map(part::path), part.files().stream())));
        Stream<String> compiled =
                parts.values().stream().flatMap(List::stream).flatMap(part -> part.compiled().stream());
        return Stream.of(atTop, ofParts, compiled).flatMap(Function.identity()).distinct();
    }

    ProjectFiles project() {
        return project;
    }

    PrepareChoices choices() {
        return choices;
    }

    Map<Ecosystem, List<Part>> parts() {
        return parts;
    }

    List<Toolchain> toolchains() {
        return toolchains;
    }

    Manifests manifests() {
        return manifests;
    }

    /** Of all that decides what the image holds. Whether scripts had a network does not. */
    String digest() {
        return Sha256.of(JsonMapper.shared()
                .writeValueAsBytes(List.of(
                        manifests.digests(),
                        Manifests.of(project.root(), inputs().skip(MAX_WATCHED)).digests(),
                        List.copyOf(parts.values()),
                        toolchains,
                        choices.groups(),
                        StepInput.digest())));
    }

    InstallerSettings settingsForToolchains() {
        return new InstallerSettings(user, project.root()).online().forToolchains();
    }

    InstallerSettings settingsForFetch(Ecosystem ecosystem) {
        InstallerSettings settings = new InstallerSettings(user, project.root()).online();
        ecosystem.addSettings(settings, parts.getOrDefault(ecosystem, List.of()));
        return settings;
    }

    InstallerSettings settingsForInstall() {
        InstallerSettings settings = new InstallerSettings(user, project.root());
        parts.forEach((ecosystem, own) -> ecosystem.addOfflineSettings(settings, own));
        return choices.onlineScripts() ? settings.online() : settings;
    }

    private String shownFolder() {
        return project.root().toString().replaceAll("\\p{Cc}", " ");
    }

    /** For the user to agree to. */
    public List<String> describe() {
        List<String> lines = new ArrayList<>(List.of("An image for " + shownFolder() + ":"));
        toolchains.forEach(toolchain -> lines.add("  " + toolchain.title() + ", from " + toolchain.registry()));
        Set<String> hosts = Addresses.in(settingsForToolchains()).collect(Collectors.toCollection(TreeSet::new));
        parts.forEach((ecosystem, own) -> {
            if (!ecosystem.registry().isEmpty()) {
                own.forEach(part -> lines.add("  What " + named(part.files()) + ", from " + ecosystem.registry()));
                Addresses.in(settingsForFetch(ecosystem)).forEach(hosts::add);
                own.stream()
                        .flatMap(part -> part.files().stream())
                        .distinct()
                        .flatMap(file -> Addresses.in(project, file))
                        .forEach(hosts::add);
            }
        });
        if (!choices.groups().isEmpty()) {
            lines.add("  Also the groups and extras " + String.join(", ", choices.groups()));
        }
        if (!hosts.isEmpty()) {
            lines.add("Your settings and these files also send it to: " + String.join(", ", hosts));
        }
        if (parts.keySet().stream().anyMatch(Ecosystem::installsOffline)) {
            lines.add(
                    choices.onlineScripts()
                            ? "Install scripts and builds run with your network, and can read the project's source."
                            : "Install scripts and builds run afterwards, offline. If one needs a C compiler, that comes from Debian.");
        }
        parts.keySet().forEach(ecosystem -> ecosystem.codeRunOnline().ifPresent(lines::add));
        return lines.stream().map(line -> line.replaceAll("\\p{Cc}", " ")).toList();
    }

    private static String named(List<String> files) {
        List<String> highestFirst = files.stream()
                .sorted(Comparator.comparingLong(
                        file -> file.chars().filter(letter -> letter == '/').count()))
                .limit(MAX_NAMED_FILES)
                .toList();
        String others = files.size() > MAX_NAMED_FILES ? " and " + (files.size() - MAX_NAMED_FILES) + " more" : "";
        return String.join(", ", highestFirst) + others + (files.size() == 1 ? " asks for" : " ask for");
    }
}
