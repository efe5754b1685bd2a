package io.codesandbox.model;

import java.util.List;

/** A kind of sandbox that the operator allows: an image, with limits. */
public record SandboxProfile(String name, SandboxImage image, String description, Resources resources) {
    public List<Language> languages() {
        return image.languages();
    }

    public boolean has(Language language) {
        return languages().contains(language);
    }
}
