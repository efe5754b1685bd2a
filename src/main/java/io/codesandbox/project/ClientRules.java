package io.codesandbox.project;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.UserFolders;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What the user has told an AI client not to read. A checkout can bring such files, so each only ever subtracts: a "!" takes
 * back nothing but its own file's patterns.
 */
final class ClientRules {
    static final List<String> IGNORE_FILES = List.of(".geminiignore", ".cursorignore", ".aiexclude", ".aiignore");

    private static final List<String> CLAUDE_PROJECT_SETTINGS =
            List.of(".claude/settings.json", ".claude/settings.local.json");
    private static final List<String> CLAUDE_MANAGED_FOLDERS =
            List.of("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode");
    private static final Pattern READ_RULE = Pattern.compile("Read(?:\\((.*)\\))?", Pattern.DOTALL);
    private static final int MAX_FILE_BYTES = Sizes.MIB;
    private static final JsonMapper SETTINGS = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    /**
     * The patterns of one file.
     *
     * @param base the folder that they start from, folded and with a slash at its end
     * @param source the file's name, as a result may give it
     */
    record RuleSet(String base, PatternList patterns, String source) {
        RuleSet(Path base, String lines, String source) {
            this(
                    UnicodeNames.foldedPath(HostFolder.slashed(base)).replaceFirst("/?$", "/"),
                    PatternList.ofLines(UnicodeNames.folded(lines), source),
                    source);
        }

        /** {@code entry}: folded, from the top of its disk. */
        boolean denies(String entry, boolean isFolder) {
            return entry.startsWith(base) && patterns.lists(entry.substring(base.length()), isFolder);
        }
    }

    private final List<RuleSet> sets = new ArrayList<>();
    private final List<Path> consulted = new ArrayList<>();

    private ClientRules() {}

    /** The rules from outside an import folder's subfolders: its own, those above it, the working folder's and the user's. */
    static ClientRules around(Path root, Path workingFolder, UserFolders user) {
        ClientRules rules = new ClientRules();
        Set<Path> starts = new LinkedHashSet<>(List.of(root, real(workingFolder)));
        Set<Path> folders = new LinkedHashSet<>();
        starts.forEach(start ->
                Stream.iterate(start, Objects::nonNull, Path::getParent).forEach(folders::add));
        for (Path folder : folders) {
            rules.addIgnoreFiles(folder, "");
            Set<Path> relativeTo = new LinkedHashSet<>(List.of(folder));
            starts.stream().filter(start -> start.startsWith(folder)).forEach(relativeTo::add);
            CLAUDE_PROJECT_SETTINGS.forEach(
                    name -> rules.addClaudeSettings(folder.resolve(name), name, relativeTo, user));
        }
        Path own = user.variable("CLAUDE_CONFIG_DIR").orElse(user.home().resolve(".claude"));
        rules.addClaudeSettings(own.resolve("settings.json"), "the user's Claude Code settings", starts, user);
        CLAUDE_MANAGED_FOLDERS.stream()
                .map(folder -> Path.of(folder, "managed-settings.json"))
                .filter(Path::isAbsolute)
                .forEach(file -> rules.addClaudeSettings(file, "Claude Code's managed settings", starts, user));
        return rules;
    }

    /** The rules that a subfolder adds. {@code shownAs}: its path in the import folder, with a slash at its end. */
    static List<RuleSet> in(Path folder, String shownAs) {
        ClientRules rules = new ClientRules();
        rules.addIgnoreFiles(folder, shownAs);
        return rules.sets;
    }

    List<RuleSet> sets() {
        return sets;
    }

    /** Every file that was looked for. */
    List<Path> consulted() {
        return consulted;
    }

    private void addIgnoreFiles(Path folder, String shownAs) {
        String shownFolder = WorkspacePath.printable(shownAs);
        for (String name : IGNORE_FILES) {
            String source = shownFolder + name;
            // To Gemini Code Assist, an empty .aiexclude is one that names everything.
            read(folder.resolve(name), source)
                    .map(text -> name.equals(".aiexclude") && text.isBlank() ? "*" : text)
                    .ifPresent(text -> sets.add(new RuleSet(folder, text, source)));
        }
    }

    private void addClaudeSettings(Path file, String source, Set<Path> relativeTo, UserFolders user) {
        JsonNode settings;
        try {
            settings = SETTINGS.readTree(read(file, source).orElse("{}"));
        } catch (JacksonException e) {
            throw unusable(source, "is not valid JSON");
        }
        JsonNode denied = settings.at("/permissions/deny");
        for (JsonNode rule : denied.isString() ? List.of(denied) : denied.values()) {
            Matcher read = READ_RULE.matcher(rule.asString("").strip());
            if (read.matches()) {
                String path = requireNonNullElse(read.group(1), "").strip();
                for (String alternative : PathPattern.withoutBraces(path.isEmpty() ? "*" : path, source)) {
                    addReadRule(alternative, source, relativeTo, user);
                }
            }
        }
    }

    /** "//" starts at the top of the disk and "~/" at home. One slash starts at the project, but is often meant as two. */
    private void addReadRule(String path, String source, Set<Path> relativeTo, UserFolders user) {
        if (path.startsWith("~/")) {
            addAbsolute(HostFolder.slashed(user.home()) + path.substring(1), source);
            return;
        }
        if (path.startsWith("/")) {
            addAbsolute(path.replaceFirst("^/+", "/"), source);
        }
        if (path.startsWith("../")) {
            relativeTo.forEach(folder -> addAbsolute(HostFolder.slashed(folder) + "/" + path, source));
        } else if (!path.startsWith("//")) {
            relativeTo.forEach(folder -> sets.add(new RuleSet(folder, path.replaceFirst("^\\./", ""), source)));
        }
    }

    /** The part before the first wildcard may lead through links, and entries are known by their real paths. */
    private void addAbsolute(String path, String source) {
        String onThisSystem = File.separatorChar == '\\' ? path.replaceFirst("^/([A-Za-z])/", "$1:/") : path;
        String plainStart = onThisSystem.replaceFirst("(?s)[*?\\[].*|/$", "");
        int split = plainStart.lastIndexOf('/');
        try {
            Path base = Path.of(onThisSystem.substring(0, split + 1));
            sets.add(new RuleSet(real(base), onThisSystem.substring(Math.max(split, 0)), source));
        } catch (InvalidPathException e) {
            throw unusable(source, "has a Read rule that is no path");
        }
    }

    private static Path real(Path folder) {
        try {
            return folder.toRealPath();
        } catch (IOException absent) {
            return folder.normalize();
        }
    }

    private Optional<String> read(Path file, String source) {
        consulted.add(file);
        if (!file.toFile().isFile()) {
            return Optional.empty();
        }
        try (InputStream content = Files.newInputStream(file)) {
            byte[] bytes = content.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw unusable(source, "is over " + Sizes.words(MAX_FILE_BYTES));
            }
            String text = Utf8.text(bytes, bytes.length).orElseThrow(() -> unusable(source, "is not saved as UTF-8"));
            return Optional.of(Utf8.withoutByteOrderMark(text));
        } catch (IOException e) {
            throw unusable(source, "cannot be read");
        }
    }

    private static SandboxException unusable(String source, String predicate) {
        return new SandboxException(
                ErrorCode.INVALID_REQUEST,
                "What must not be read is unknown, since " + source + " " + predicate
                        + ". Ask the user to mend that file.");
    }
}
