package io.codesandbox.model;

import java.util.List;
import java.util.Map;

/**
 * The image that {@code prepare} has made for the user's project.
 *
 * @param reference its ID, or on a cluster the name that the operator gave
 * @param environment variables that its programs need
 */
public record PreparedImage(String reference, Map<String, String> environment) implements SandboxImage {
    /** The program in it that puts node_modules and the like in the workspace, and prints their paths. */
    public static final String ATTACH = "/opt/project/attach";

    @Override
    public List<Language> languages() {
        return BuiltInImage.TOOLBOX.languages();
    }
}
