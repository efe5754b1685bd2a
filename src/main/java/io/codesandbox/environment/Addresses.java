package io.codesandbox.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.codesandbox.environment.ecosystems.InstallerSettings;
import io.codesandbox.environment.ecosystems.ProjectFiles;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the hosts that settings and manifests send an installer to, for the plan. It gives no more of an address. */
final class Addresses {
    private static final Pattern HOST = Pattern.compile(
            "(?i)\\b(?:https?|ssh|git)://(?:[^/\\\\?#\\s\"']*@)?((?:[\\w.-]+|\\[[\\da-f:.]+])(?::\\d+)?)");
    private static final Pattern COMMENT = Pattern.compile("(?m)(?:^|\\s)[#;].*");
    private static final Pattern XML_COMMENT_OR_SCHEMA =
            Pattern.compile("<!--(?s:.*?)-->|(?:xmlns(?::\\w+)?|schemaLocation)=\"[^\"]*\"");
    private static final Pattern REPOSITORIES = Pattern.compile("(?s)<(repositories|pluginRepositories)>.*?</\\1>");
    /** Manifests also name home pages, sponsors and the like. */
    private static final Pattern SOURCE_LINE = Pattern.compile(
            "(?i)\\b(?:resolved|resolution|tarball|registry|source|git|index)[\"']?\\s*[=: ]\\s*[\"'{h]|\\burl[\"']?\\s*=|index-url|find-links| @ |git\\+|\\.(?:tgz|whl|tar\\.gz)\\b");

    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:(?:x|u00|U000000)([2-7]\\p{XDigit})|/)");
    /** How Cargo's lock file names the usual registry. Nothing is fetched from there. */
    private static final String CARGOS_OWN_INDEX = "https://github\\.com/rust-lang/[\\w.]+-index";

    private Addresses() {}

    static Stream<String> in(InstallerSettings settings) {
        Stream<String> files = settings.files().entrySet().stream()
                .map(file -> (file.getKey().endsWith(".xml") ? XML_COMMENT_OR_SCHEMA : COMMENT)
                        .matcher(file.getValue())
                        .replaceAll(""));
        return Stream.concat(
                        files,
                        Stream.concat(settings.variables().values().stream(), settings.projectRegistries().stream()))
                .flatMap(Addresses::hosts);
    }

    static Stream<String> in(ProjectFiles project, String manifest) {
        if (manifest.endsWith("pom.xml")) {
            String pom = XML_COMMENT_OR_SCHEMA
                    .matcher(new String(project.bytes(manifest), ISO_8859_1))
                    .replaceAll("");
            return REPOSITORIES.matcher(pom).results().flatMap(section -> hosts(section.group()));
        }
        if (!ProjectFiles.isText(manifest) || manifest.matches("(.*/)?setup\\.(py|cfg)")) {
            return Stream.empty();
        }
        String text = unescaped(project.text(manifest))
                .replaceAll("(?m)^\\[(?:project|tool\\.poetry)\\.urls](?:\\R[^\\[\\r\\n].*)*+", "");
        return text.lines()
                .filter(line -> line.contains("://") && !line.strip().startsWith("#"))
                .filter(line ->
                        manifest.endsWith(".txt") || SOURCE_LINE.matcher(line).find())
                .filter(line -> !line.matches("\\s*\"(?:url|repository)\"\\s*:.*"))
                .map(line -> line.replaceAll(CARGOS_OWN_INDEX, ""))
                .flatMap(Addresses::hosts);
    }

    /** JSON, TOML and YAML can write any character of an address as an escape. */
    private static String unescaped(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(escape -> escape.group(1) == null
                        ? "/"
                        : Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }

    private static Stream<String> hosts(String text) {
        return HOST.matcher(text).results().map(match -> match.group(1).toLowerCase(Locale.ROOT));
    }
}
