package io.codesandbox.environment.ecosystems;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Cargo, with workspaces. */
final class RustEcosystem implements Ecosystem {
    @Override
    public String id() {
        return "rust";
    }

    @Override
    public List<String> manifestNames() {
        return List.of("Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml");
    }

    @Override
    public List<Part> parts(ProjectFiles project) {
        return ProjectFiles.topmost(project.foldersWith("Cargo\\.toml")).stream()
                .map(folder -> {
                    Set<String> files =
                            project.withNamed(project.below(folder, "(?:.*/)?Cargo\\.toml"), "", List.of("Cargo.toml"));
                    files.addAll(project.present(folder, List.of("Cargo.lock")));
                    return new Part(id(), folder, "cargo", files);
                })
                .toList();
    }

    /** The C compiler is for linking, and for crates that hold C. */
    @Override
    public List<Toolchain> toolchains(ProjectFiles project, List<Part> parts) {
        Part first = parts.get(0);
        String pinned = project.text(first.path("rust-toolchain.toml")) + project.text(first.path("rust-toolchain"));
        Optional<String> version =
                ProjectFiles.find(pinned, "(?m)^\\s*(?:channel\\s*=\\s*[\"'])?(1\\.\\d{1,3}(?:\\.\\d)?)");
        Toolchain rust = Toolchain.fromConda(
                "rust",
                "Rust " + version.orElse("(the newest stable)"),
                List.of("rust" + version.map(number -> "=" + number).orElse("")),
                "cargo",
                "rustc",
                "rustdoc",
                "rustfmt",
                "cargo-fmt",
                "cargo-clippy",
                "clippy-driver");
        return List.of(Toolchain.COMPILER, rust);
    }

    @Override
    public String registry() {
        return "Cargo's registry";
    }

    @Override
    public void addSettings(InstallerSettings settings, List<Part> parts) {
        Path home = settings.place("CARGO_HOME", ".cargo");
        settings.addVariables("CARGO_REGISTRIES_\\w+_(INDEX|TOKEN|PROTOCOL)|CARGO_HTTP_PROXY");
        settings.addFile("cargo.toml", List.of(home.resolve("config.toml"), home.resolve("config")));
        settings.addFile(
                "cargo-credentials.toml", List.of(home.resolve("credentials.toml"), home.resolve("credentials")));
        parts.forEach(part -> settings.addProjectFile(part, ".cargo/config.toml", line -> true));
    }

    @Override
    public Map<String, String> variables() {
        return Map.of("CARGO_NET_OFFLINE", "true");
    }
}
