package io.codesandbox.environment.ecosystems;

import java.util.Collection;
import java.util.List;
import java.util.TreeSet;

/**
 * A folder of the project that one installer looks after. Paths are from the project's top.
 *
 * @param installer which of its recipe's ways is taken
 * @param files its manifests, lock files and the archives that they name: all that the networked stage gets
 * @param compiled source files that are compiled into the image, which is outdated when they change
 */
public record Part(String ecosystem, String folder, String installer, List<String> files, List<String> compiled) {
    Part(String ecosystem, String folder, String installer, Collection<String> files) {
        this(ecosystem, folder, installer, List.copyOf(new TreeSet<>(files)), List.of());
    }

    public String path(String name) {
        return ProjectFiles.join(folder, name);
    }
}
