package io.codesandbox.model;

import org.jspecify.annotations.Nullable;

/**
 * A kind of sandbox that the operator allows.
 *
 * @param customImage the operator's own image, or null for the language's built-in one
 */
public record SandboxProfile(
        String name, Language language, @Nullable String customImage, String description, Resources resources) {}
