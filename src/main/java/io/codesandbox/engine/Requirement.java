package io.codesandbox.engine;

import java.util.List;

/** Something that must hold, in words that complete "cannot enforce ...", and whether it does. */
public record Requirement(String what, boolean met) {
    public static List<String> unmet(List<Requirement> requirements) {
        return requirements.stream()
                .filter(requirement -> !requirement.met)
                .map(Requirement::what)
                .distinct()
                .toList();
    }
}
