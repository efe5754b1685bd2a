package io.codesandbox.sandbox.changes;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.support.Sizes;

/** Whether changes may be written to the project, and how much of a diff a result shows. */
public record ChangeSettings(SandboxProperties.ApplyChanges apply, int shownBytes) {
    public static ChangeSettings of(SandboxProperties all) {
        return new ChangeSettings(all.applyChanges(), (int)
                Math.min(16 * Sizes.KIB, all.maxOutputSize().toBytes()));
    }
}
