package io.codesandbox.project;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Where a symbolic link leads, judged by its text alone, so that it is never followed on the host. */
public final class LinkTargets {
    private LinkTargets() {}

    /** With slashes. Empty if it is absolute or no exact text. */
    public static Optional<String> read(Path link) throws IOException {
        Path target = Files.readSymbolicLink(link);
        return target.getRoot() == null && HostFolder.isExactText(target)
                ? Optional.of(HostFolder.slashed(target))
                : Optional.empty();
    }

    /**
     * The path that the link reaches, unless it may lead out of the top folder. A target may have ".." only at its start:
     * after a name, which may be a link, that could lead anywhere.
     */
    public static Optional<String> reached(String link, String target) {
        List<String> names = new ArrayList<>(List.of(link.split("/", -1)));
        names.remove(names.size() - 1);
        boolean climbing = true;
        for (String name : target.split("/", -1)) {
            if (name.equals("..")) {
                if (!climbing || names.isEmpty()) {
                    return Optional.empty();
                }
                names.remove(names.size() - 1);
            } else if (!name.equals(".") && !name.isEmpty()) {
                climbing = false;
                names.add(name);
            }
        }
        return target.startsWith("/") ? Optional.empty() : Optional.of(String.join("/", names));
    }
}
