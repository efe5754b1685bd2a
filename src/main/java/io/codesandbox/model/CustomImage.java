package io.codesandbox.model;

import java.util.List;

/** An image of the operator's own. Sandboxes run a copy of it that also holds the supervisor and the drivers. */
public record CustomImage(String reference, List<Language> languages) implements SandboxImage {}
