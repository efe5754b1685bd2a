package io.codesandbox.environment.ecosystems;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Maven, with modules. */
final class MavenEcosystem implements Ecosystem {
    private static final Pattern JAVA_VERSION = Pattern.compile(
            "<(?:maven\\.compiler\\.(?:release|source|target)|java\\.version|release|source)>\\s*(?:1\\.)?(\\d{1,2})\\s*<");
    private static final List<Integer> LONG_TERM_JDKS = List.of(17, 21, 25);
    /** JDK 17 compiles for nothing older. */
    private static final int OLDEST_TARGET = 7;

    @Override
    public String id() {
        return "maven";
    }

    @Override
    public List<String> manifestNames() {
        return List.of("pom.xml", ".mvn/maven.config", ".mvn/extensions.xml", ".java-version");
    }

    @Override
    public List<Part> parts(ProjectFiles project) {
        return ProjectFiles.topmost(project.foldersWith("pom\\.xml")).stream()
                .map(
                        folder -> new Part(
                                id(),
                                folder,
                                "mvn",
                                project.below(
                                        folder,
                                        "(?!(?:.*/)?src/(?:main|test|it)/)(?:.*/)?pom\\.xml|\\.mvn/(?:maven\\.config|extensions\\.xml)")))
                .toList();
    }

    @Override
    public List<Toolchain> toolchains(ProjectFiles project, List<Part> parts) {
        int target = parts.stream()
                .flatMap(part -> part.files().stream())
                .flatMap(file -> JAVA_VERSION.matcher(project.looseText(file)).results())
                .mapToInt(match -> Integer.parseInt(match.group(1)))
                .max()
                .orElse(LONG_TERM_JDKS.get(0));
        int fitting = target < OLDEST_TARGET
                ? 8
                : LONG_TERM_JDKS.stream()
                        .filter(jdk -> jdk >= target)
                        .findFirst()
                        .orElse(target);
        String jdk = project.pinnedVersion(parts.get(0).folder(), "java", ".java-version")
                .map(version -> version.replaceFirst("^1\\.", "").replaceFirst("\\..*", ""))
                .orElse(String.valueOf(fitting));
        return List.of(Toolchain.fromConda(
                "jdk",
                "JDK " + jdk + " and Maven",
                List.of("openjdk=" + jdk, "maven=3.9"),
                "java",
                "javac",
                "jar",
                "mvn"));
    }

    @Override
    public String registry() {
        return "Maven Central";
    }

    @Override
    public void addSettings(InstallerSettings settings, List<Part> parts) {
        for (String name : List.of("settings.xml", "settings-security.xml")) {
            settings.addFile(name, List.of(settings.inHome(".m2/" + name)));
        }
    }

    /** Maven writes to its usual repository in the home folder, and reads the image's behind it. */
    @Override
    public Map<String, String> variables() {
        return Map.of(
                "MAVEN_ARGS",
                "--offline -Dmaven.repo.local.tail=/opt/project/maven",
                "JAVA_HOME",
                "/opt/toolchains/java-home");
    }

    @Override
    public Optional<String> codeRunOnline() {
        return Optional.of("Maven cannot fetch without running the project's plug-ins. They get the network and your"
                + " Maven settings, but none of the source.");
    }
}
