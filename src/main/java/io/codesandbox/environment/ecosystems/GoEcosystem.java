package io.codesandbox.environment.ecosystems;

import java.util.List;
import java.util.Map;

/** Go modules. Each go.mod is a part. */
final class GoEcosystem implements Ecosystem {
    private static final int USUAL_MINOR = 26;

    @Override
    public String id() {
        return "go";
    }

    @Override
    public List<String> manifestNames() {
        return List.of("go.mod", "go.sum", "go.work", "go.work.sum");
    }

    /** A module can replace another with any folder of the project. */
    @Override
    public List<Part> parts(ProjectFiles project) {
        List<String> files = project.below("", "(?:.*/)?go\\.(?:mod|sum|work|work\\.sum)");
        return project.foldersWith("go\\.mod").stream()
                .map(folder -> new Part(id(), folder, "go", files))
                .toList();
    }

    /** go.mod names the oldest Go that will do. The compiler is for cgo and the race detector. */
    @Override
    public List<Toolchain> toolchains(ProjectFiles project, List<Part> parts) {
        int oldest = parts.stream()
                .flatMap(part ->
                        ProjectFiles.find(project.text(part.path("go.mod")), "(?m)^go\\s+1\\.(\\d{1,3})").stream())
                .mapToInt(Integer::parseInt)
                .reduce(USUAL_MINOR, Math::max);
        String version = project.pinnedVersion(parts.get(0).folder(), "go|golang", ".go-version")
                .orElse("1." + oldest);
        return List.of(
                Toolchain.COMPILER,
                Toolchain.fromConda("go", "Go " + version, List.of("go-nocgo=" + version), "go", "gofmt"));
    }

    @Override
    public String registry() {
        return "the Go module proxy";
    }

    @Override
    public void addSettings(InstallerSettings settings, List<Part> parts) {
        settings.addVariables("GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|INSECURE)");
        settings.addFile("go.env", settings.inSettingsFolders("go/env"));
        settings.addNetrc();
    }

    @Override
    public Map<String, String> variables() {
        return Map.of("GOMODCACHE", "/opt/project/go", "GOPROXY", "off", "GOSUMDB", "off", "GOTOOLCHAIN", "local");
    }
}
