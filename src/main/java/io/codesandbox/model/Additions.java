package io.codesandbox.model;

import java.util.Map;

/**
 * What one package list adds to the toolbox.
 *
 * @param listId stands for the file's folder, so that two lists on one engine never share or remove each other's image
 * @param lists the text of each installer's list, by the name under which the image's recipe copies it
 * @param names the packages, in words for the model; empty if there are none
 */
public record Additions(String listId, Map<String, String> lists, String names) {
    public static final Additions NONE = new Additions("", Map.of(), "");

    public boolean isEmpty() {
        return names.isEmpty();
    }

    /** What programs need beside these packages. An npm package must not stand in for a monorepo's own of that name. */
    public Map<String, String> environment() {
        return lists.getOrDefault("npm.txt", "").isEmpty()
                ? Map.of()
                : Map.of("NODE_OPTIONS", "--require=/.sandbox/javascript/own-packages.cjs");
    }
}
