package io.codesandbox.model;

import java.util.List;

/**
 * A kind of sandbox that the operator allows: an image, with limits.
 *
 * @param additions the user's own packages, which only the toolbox takes
 * @param holdsProject whether a missing package is a matter for {@code prepare}
 */
public record SandboxProfile(
        String name,
        SandboxImage image,
        String description,
        Resources resources,
        Additions additions,
        boolean holdsProject) {
    public SandboxProfile(String name, SandboxImage image, String description, Resources resources) {
        this(name, image, description, resources, Additions.NONE, false);
    }

    public SandboxProfile with(Additions added) {
        return added.isEmpty()
                ? this
                : new SandboxProfile(
                        name,
                        image,
                        description + "; added by the user: " + added.names(),
                        resources,
                        added,
                        holdsProject);
    }

    public SandboxProfile forProject(boolean holds) {
        return new SandboxProfile(name, image, description, resources, additions, holds);
    }

    public List<Language> languages() {
        return image.languages();
    }

    public boolean has(Language language) {
        return languages().contains(language);
    }
}
