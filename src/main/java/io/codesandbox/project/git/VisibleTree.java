package io.codesandbox.project.git;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.TreeFormatter;
import org.eclipse.jgit.revwalk.RevObject;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.jspecify.annotations.Nullable;

/**
 * A git tree with some entries left out or replaced.
 *
 * @param kept the host's objects that it still holds
 * @param made the trees that had to be made anew, by their IDs
 */
record VisibleTree(ObjectId id, Set<RevObject> kept, Map<ObjectId, byte[]> made) {
    /** A few trees that name each other many times would otherwise stand for billions of files. */
    private static final int MAX_ENTRIES = 1_000_000;

    private static final int MAX_DEPTH = 200;

    interface Filter {
        /** What the entry is to point to, or null to leave it out. {@code mode}: git's bits. */
        @Nullable
        ObjectId apply(String path, int mode, ObjectId id) throws IOException;
    }

    static VisibleTree of(RevWalk objects, ObjectId tree, Filter filter) throws IOException {
        Rewriter rewriter = new Rewriter(objects, filter);
        ObjectId id = rewriter.rewrite(tree, "", 0);
        return new VisibleTree(id, rewriter.kept, rewriter.made);
    }

    /** Of one folder in the tree, which is empty if the tree lacks it. */
    static VisibleTree ofFolder(RevWalk objects, ObjectId tree, String folder, Filter filter) throws IOException {
        try (TreeWalk found = TreeWalk.forPath(objects.getObjectReader(), folder, tree)) {
            if (found != null && found.isSubtree()) {
                return of(objects, found.getObjectId(0), filter);
            }
        }
        ObjectId empty = new ObjectInserter.Formatter().idFor(new TreeFormatter());
        return new VisibleTree(empty, Set.of(), Map.of(empty, new byte[0]));
    }

    private static final class Rewriter {
        private final ObjectInserter.Formatter hasher = new ObjectInserter.Formatter();
        private final ObjectId empty = hasher.idFor(new TreeFormatter());
        private final Set<RevObject> kept = new LinkedHashSet<>();
        private final Map<ObjectId, byte[]> made = new HashMap<>();
        private final RevWalk objects;
        private final Filter filter;
        private int entries;

        Rewriter(RevWalk objects, Filter filter) {
            this.objects = objects;
            this.filter = filter;
        }

        ObjectId rewrite(ObjectId tree, String prefix, int depth) throws IOException {
            TreeFormatter result = new TreeFormatter();
            boolean changed = false;
            for (var entry = new CanonicalTreeParser(null, objects.getObjectReader(), tree);
                    !entry.eof();
                    entry.next()) {
                if (++entries > MAX_ENTRIES || depth > MAX_DEPTH) {
                    throw new UnreadableRepositoryException("has a HEAD with too many files or levels");
                }
                String path = prefix + entry.getEntryPathString();
                int type = entry.getEntryFileMode().getObjectType();
                ObjectId id = filter.apply(path, entry.getEntryRawMode(), entry.getEntryObjectId());
                if (id != null && type == Constants.OBJ_TREE) {
                    id = rewrite(id, path + "/", depth + 1);
                } else if (id != null && type == Constants.OBJ_BLOB) {
                    kept.add(objects.lookupBlob(id));
                }
                boolean same = entry.getEntryObjectId().equals(id);
                changed |= !same;
                if (id != null && (same || !id.equals(empty))) {
                    result.append(
                            entry.getEntryPathBuffer(), 0, entry.getEntryPathLength(), entry.getEntryFileMode(), id);
                }
            }
            if (!changed) {
                kept.add(objects.lookupTree(tree));
                return tree;
            }
            ObjectId id = hasher.idFor(result);
            made.put(id, result.toByteArray());
            return id;
        }
    }
}
