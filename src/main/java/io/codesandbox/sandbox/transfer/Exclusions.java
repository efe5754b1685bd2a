package io.codesandbox.sandbox.transfer;

import java.util.ArrayList;
import java.util.List;

/** What an import leaves out. As in .gitignore, "name/" is for folders only, "!" takes back, and the last match decides. */
public final class Exclusions {
    private record Rule(Glob glob, boolean foldersOnly, boolean takesBack) {}

    private final List<Rule> rules = new ArrayList<>();

    /** A pattern may also begin with the import folder's own path. */
    public Exclusions(List<String> patterns, ImportFolder folder) {
        for (int i = 0; i < patterns.size(); i++) {
            String field = "exclude[" + i + "]";
            boolean takesBack = patterns.get(i).startsWith("!");
            String pattern = patterns.get(i).substring(takesBack ? 1 : 0);
            boolean foldersOnly = pattern.endsWith("/");
            rules.add(new Rule(Glob.of(pattern, field), foldersOnly, takesBack));
            folder.belowFolder(pattern)
                    .filter(rest -> !rest.isEmpty())
                    .ifPresent(rest -> rules.add(new Rule(Glob.of("/" + rest, field), foldersOnly, takesBack)));
        }
    }

    /** For this very entry, whatever its folders are. */
    boolean has(String path, boolean isFolder) {
        if (rules.isEmpty()) {
            return false;
        }
        List<String> names = List.of(path.split("/", -1));
        for (int i = rules.size() - 1; i >= 0; i--) {
            Rule rule = rules.get(i);
            if ((isFolder || !rule.foldersOnly()) && rule.glob().matches(names)) {
                return !rule.takesBack();
            }
        }
        return false;
    }

    boolean hasAFolderOf(String path) {
        for (int end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
            if (has(path.substring(0, end), true)) {
                return true;
            }
        }
        return false;
    }
}
