package io.codesandbox.environment.ecosystems;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A language's way to declare and install dependencies. */
public interface Ecosystem {
    /** In the order of their fetches. Maven's runs plug-ins, so no other's credentials may come after it. */
    static List<Ecosystem> all() {
        return List.of(
                new CEcosystem(),
                new GoEcosystem(),
                new RustEcosystem(),
                new NodeEcosystem(),
                new PythonEcosystem(),
                new MavenEcosystem());
    }

    /** The name of its recipe. */
    String id();

    /** The files in a part's folder that bear on what is installed, whether or not they are there yet. */
    List<String> manifestNames();

    List<Part> parts(ProjectFiles project);

    /** {@code parts}: this ecosystem's, of which there is at least one. */
    List<Toolchain> toolchains(ProjectFiles project, List<Part> parts);

    /** Where its packages come from unless a setting or a manifest says otherwise. Empty if it fetches none. */
    String registry();

    /** Adds what its installer needs to reach the user's registries. With no parts, nothing of the project's is read. */
    default void addSettings(InstallerSettings settings, List<Part> parts) {}

    /** Adds what install scripts may see, which is never a credential. */
    default void addOfflineSettings(InstallerSettings settings, List<Part> parts) {}

    /** What its programs need in a sandbox. Every project's image has them all, so a cluster needs to know nothing of it. */
    default Map<String, String> variables() {
        return Map.of();
    }

    /** Whether it has work to do in the offline stage, with the project's source. */
    default boolean installsOffline() {
        return false;
    }

    /** The code that runs while it fetches, if it cannot do without. */
    default Optional<String> codeRunOnline() {
        return Optional.empty();
    }
}
