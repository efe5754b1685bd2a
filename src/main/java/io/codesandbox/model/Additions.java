package io.codesandbox.model;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * The packages that one list file adds to the toolbox. Their order and repeats make no difference.
 *
 * @param listId stands for the file's folder, so that two lists on one engine never share or remove each other's image
 */
public record Additions(String listId, List<AddedPackage> packages) {
    public static final Additions NONE = new Additions("", List.of());

    /** Tool descriptions are short of space. */
    private static final int MAX_NAMES_LENGTH = 300;

    public Additions {
        packages = packages.stream()
                .distinct()
                .sorted(Comparator.comparing(AddedPackage::registry).thenComparing(AddedPackage::spec))
                .toList();
    }

    public boolean isEmpty() {
        return packages.isEmpty();
    }

    /** What programs need beside these packages. An npm package must not stand in for a monorepo's own of that name. */
    public Map<String, String> environment() {
        return packages.stream().anyMatch(added -> added.registry() == AddedPackage.Registry.NPM)
                ? Map.of("NODE_OPTIONS", "--require=/.sandbox/javascript/own-packages.cjs")
                : Map.of();
    }

    /** For the model. A package with a marker may not have been installed, so it is not promised by name. */
    String names() {
        StringJoiner names = new StringJoiner(", ");
        boolean others = false;
        for (AddedPackage added : packages) {
            String name = added.name() + (added.registry() == AddedPackage.Registry.NPM ? " (npm)" : "");
            if (added.marker().isEmpty() && names.length() + name.length() <= MAX_NAMES_LENGTH) {
                names.add(name);
            } else {
                others = true;
            }
        }
        return (others ? names.add("other packages") : names).toString();
    }
}
