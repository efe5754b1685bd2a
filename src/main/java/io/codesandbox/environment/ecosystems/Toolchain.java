package io.codesandbox.environment.ecosystems;

import java.util.List;
import java.util.stream.Stream;

/**
 * Programs that projects share, as one layer, in /opt/toolchains/NAME.
 *
 * @param source debian, conda, npm or pypi
 * @param fallback what is installed if the source lacks the exact version in {@code packages}; may be empty
 * @param programs those of its files that go on PATH
 */
public record Toolchain(
        String name, String title, String source, List<String> packages, List<String> fallback, List<String> programs) {

    public static final Toolchain COMPILER = new Toolchain(
            "c",
            "gcc, g++, CMake and Ninja",
            "debian",
            List.of("gcc", "g++", "libc6-dev", "cmake", "ninja-build", "pkgconf"),
            List.of(),
            List.of());

    static Toolchain fromConda(String name, String title, List<String> packages, String... programs) {
        return new Toolchain(name, title, "conda", packages, List.of(), inBin(programs));
    }

    static List<String> inBin(String... programs) {
        return Stream.of(programs).map(program -> "bin/" + program).toList();
    }

    /** The same, with the newest of a series if conda-forge lacks the one release that is asked for first. */
    Toolchain orElse(String series) {
        List<String> others =
                Stream.concat(Stream.of(series), packages.stream().skip(1)).toList();
        return others.equals(packages) ? this : new Toolchain(name, title, source, packages, others, programs);
    }

    public String registry() {
        return switch (source) {
            case "debian" -> "Debian";
            case "conda" -> "conda-forge";
            case "npm" -> NodeEcosystem.REGISTRY;
            default -> PythonEcosystem.REGISTRY;
        };
    }
}
