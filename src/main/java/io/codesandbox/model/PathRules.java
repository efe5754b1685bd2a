package io.codesandbox.model;

/** Which spellings of a workspace path are taken. Neither takes ".." or a place outside the workspace. */
public enum PathRules {
    /** One spelling for each path, and only names that every host can hold. */
    CANONICAL,
    /** Also "./a", "/workspace/a" and "a/", names with ':' and those of Windows' devices. */
    ANY_SPELLING;

    /** A path below the root. {@code field}: the request's, for errors. */
    public WorkspacePath file(String text, String field) {
        return WorkspacePath.parse(text, field, this, false);
    }

    /** A path below the root, or the root itself. */
    public WorkspacePath orRoot(String text, String field) {
        return WorkspacePath.parse(text, field, this, true);
    }
}
