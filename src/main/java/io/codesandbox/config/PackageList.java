package io.codesandbox.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.AddedPackage;
import io.codesandbox.model.AddedPackage.Registry;
import io.codesandbox.model.Additions;
import io.codesandbox.support.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The file that lists the toolbox's added packages. Users edit it too, so a change keeps their comments and order. */
public final class PackageList {
    private static final int MAX_PACKAGES = 1000;
    private static final Pattern COMMENT = Pattern.compile("(?:^|\\h)#.*", Pattern.DOTALL);
    private static final Pattern PREFIX =
            Pattern.compile("(?i)(?:(conda|pip|npm)(?:-forge)?\\h*:(?!:)|--(pip|npm)\\h)(.*)");
    private static final String HEADER = """
        # Packages added to the toolbox, one a line: NAME for conda-forge, "pip: NAME" or "npm: NAME".
        # After an edit, run: code-sandbox-mcp setup toolbox
        """;

    /** {@code added}: null for a blank line or a comment. */
    private record Line(String text, @Nullable AddedPackage added) {}

    private final Path file;
    private final List<Line> lines;

    private PackageList(Path file, List<Line> lines) {
        this.file = file;
        this.lines = lines;
        if (packages().size() > MAX_PACKAGES) {
            throw new SettingException(file + " may list at most " + MAX_PACKAGES + " packages.");
        }
    }

    public static Path fileIn(Path configFolder) {
        return configFolder.resolve("packages.txt");
    }

    /** An absent file is an empty list. */
    public static PackageList read(Path file) {
        List<Line> lines = new ArrayList<>();
        for (String text :
                (Files.exists(file) ? TextFile.read(file) : HEADER).lines().toList()) {
            try {
                lines.add(new Line(text, parse(text)));
            } catch (IllegalArgumentException e) {
                throw new SettingException(file + ", line " + (lines.size() + 1) + ": " + e.getMessage());
            }
        }
        PackageList list = new PackageList(file, lines);
        list.requireOneVersionFromNpm();
        return list;
    }

    private static @Nullable AddedPackage parse(String line) {
        String text =
                COMMENT.matcher(line).replaceFirst("").replaceAll("\\h+", " ").strip();
        if (text.isEmpty()) {
            return null;
        }
        Matcher prefixed = PREFIX.matcher(text);
        if (!prefixed.matches()) {
            if (text.matches("(?i)(pip|npm) [a-z@].*")) {
                throw new IllegalArgumentException("put a colon after pip or npm, as in \"pip: humanize\".");
            }
            return AddedPackage.parse(Registry.CONDA, text);
        }
        String registry = requireNonNullElse(prefixed.group(1), prefixed.group(2));
        return AddedPackage.parse(Registry.valueOf(registry.toUpperCase(Locale.ROOT)), prefixed.group(3));
    }

    /** pip and conda heed both of two versions, or fail. npm would take the last and say nothing. */
    private void requireOneVersionFromNpm() {
        Set<String> names = new HashSet<>();
        for (AddedPackage added : additions().packages()) {
            if (added.registry() == Registry.NPM && !names.add(added.name())) {
                throw new SettingException(file + " can hold only one version of npm's " + added.name() + ".");
            }
        }
    }

    public List<AddedPackage> packages() {
        return lines.stream().map(Line::added).filter(Objects::nonNull).toList();
    }

    public Additions additions() {
        return new Additions(id(file), packages());
    }

    /** A short name for the list at that place. */
    public static String id(Path file) {
        return Sha256.of(file.toAbsolutePath().normalize().toString()).substring(0, 8);
    }

    /** A package that is listed already gets its new version in its old place. */
    public PackageList with(List<AddedPackage> added) {
        Set<AddedPackage> unplaced = new LinkedHashSet<>(added);
        List<Line> changed = new ArrayList<>();
        for (Line line : lines) {
            AddedPackage old = line.added();
            if (old == null || unplaced.remove(old) || added.stream().noneMatch(old::isSamePackage)) {
                changed.add(line);
            } else {
                String comment = COMMENT.matcher(line.text())
                        .results()
                        .findFirst()
                        .map(MatchResult::group)
                        .orElse("");
                unplaced.stream().filter(old::isSamePackage).findFirst().ifPresent(replacement -> {
                    unplaced.remove(replacement);
                    changed.add(new Line(replacement.line() + comment, replacement));
                });
            }
        }
        unplaced.forEach(fresh -> changed.add(new Line(fresh.line(), fresh)));
        PackageList list = new PackageList(file, changed);
        list.requireOneVersionFromNpm();
        return list;
    }

    public PackageList without(List<AddedPackage> removed) {
        return new PackageList(
                file,
                lines.stream()
                        .filter(line -> line.added() == null || !removed.contains(line.added()))
                        .toList());
    }

    public String text() {
        return lines.stream().map(line -> line.text() + System.lineSeparator()).collect(Collectors.joining());
    }

    /** In one step, since a server may be reading. If the file is a link, its target is written. */
    public void save() throws IOException {
        Path target = Files.exists(file) ? file.toRealPath() : file;
        Files.createDirectories(requireNonNull(target.getParent()));
        Path draft =
                target.resolveSibling(".packages." + ProcessHandle.current().pid());
        try {
            Files.writeString(draft, text());
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
