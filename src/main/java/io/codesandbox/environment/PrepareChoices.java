package io.codesandbox.environment;

import java.util.List;

/**
 * What the user asked of {@code prepare}, besides the folder.
 *
 * @param groups Python's groups and extras that are wanted beyond those for tests and development
 * @param onlineScripts whether packages' code may run with a network
 */
public record PrepareChoices(List<String> groups, boolean onlineScripts) {}
