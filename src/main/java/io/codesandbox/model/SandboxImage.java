package io.codesandbox.model;

import java.util.List;

/** What is installed in a sandbox: an image that {@code setup} or {@code prepare} builds, or the operator's own. */
public sealed interface SandboxImage permits BuiltInImage, CustomImage, PreparedImage {
    /** Its name on the engine. */
    String reference();

    /** Those whose interpreters it holds. There may be none. */
    List<Language> languages();
}
