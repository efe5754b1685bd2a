package io.codesandbox.project.git;

import io.codesandbox.model.CallContext;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevObject;
import org.eclipse.jgit.revwalk.RevTag;
import org.eclipse.jgit.revwalk.RevTree;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;

/** Every object that some commits lead to, provided that no commit holds a withheld file. */
final class History {
    /** Each takes some 200 bytes of heap until its pack is written. */
    static final int MAX_OBJECTS = 300_000;

    private static final int MAX_PATHS = 200_000;
    private static final int MAX_DEPTH = 200;

    /** Why the history stays on the host. The message follows "since". */
    static final class Withheld extends Exception {
        Withheld(String reason) {
            super(reason);
        }

        static Withheld asTooLarge() {
            return new Withheld("its history is too large");
        }
    }

    /** A path that some commit has as a folder. A tree is read once for each path that it appears at. */
    private static final class Folder {
        private final String prefix;
        private final Set<RevTree> versions = new HashSet<>();
        private final Set<String> files = new HashSet<>();
        private final Map<String, Folder> folders = new HashMap<>();

        Folder(String prefix) {
            this.prefix = prefix;
        }
    }

    private final RevWalk walk;
    private final Predicate<String> withheld;
    private final CallContext call;
    private final Set<RevObject> objects = new LinkedHashSet<>();
    private final Folder top = new Folder("");
    private int paths;
    private int treesRead;

    private History(RevWalk walk, Predicate<String> withheld, CallContext call) {
        this.walk = walk;
        this.withheld = withheld;
        this.call = call;
    }

    static Set<RevObject> reachedFrom(
            Collection<ObjectId> tips, RevWalk walk, Predicate<String> withheld, CallContext call)
            throws IOException, Withheld {
        History history = new History(walk, withheld, call);
        try {
            for (ObjectId tip : tips) {
                history.start(walk.parseAny(tip));
            }
            for (RevCommit commit = walk.next(); commit != null; commit = walk.next()) {
                history.objects.add(commit);
                history.addTree(commit.getTree(), history.top, 0);
            }
        } catch (MissingObjectException e) {
            throw new Withheld("a part of its history is not on the host");
        }
        return history.objects;
    }

    private void start(RevObject tip) throws IOException, Withheld {
        RevObject target = tip;
        while (target instanceof RevTag tag && objects.add(tag)) {
            target = walk.parseAny(tag.getObject());
        }
        if (target instanceof RevCommit commit) {
            walk.markStart(commit);
        } else if (target instanceof RevTree tree) {
            addTree(tree, top, 0);
        } else {
            objects.add(target);
        }
    }

    private void addTree(RevTree tree, Folder folder, int depth) throws IOException, Withheld {
        if (!folder.versions.add(tree)) {
            return;
        }
        call.throwIfCancelled();
        objects.add(tree);
        if (++treesRead > MAX_OBJECTS || paths > MAX_PATHS || depth > MAX_DEPTH) {
            throw Withheld.asTooLarge();
        }
        for (var entry = new CanonicalTreeParser(null, walk.getObjectReader(), tree); !entry.eof(); entry.next()) {
            String name = entry.getEntryPathString();
            int type = entry.getEntryFileMode().getObjectType();
            if (type == Constants.OBJ_TREE) {
                Folder below = folder.folders.computeIfAbsent(name, unused -> {
                    paths++;
                    return new Folder(folder.prefix + name + "/");
                });
                addTree(walk.lookupTree(entry.getEntryObjectId()), below, depth + 1);
            } else if (type == Constants.OBJ_BLOB) {
                addFile(walk.lookupBlob(entry.getEntryObjectId()), folder, name);
            }
        }
    }

    private void addFile(RevObject blob, Folder folder, String name) throws IOException, Withheld {
        if (folder.files.add(name)) {
            paths++;
            if (withheld.test(folder.prefix + name)) {
                throw new Withheld("its history holds a withheld file");
            }
        }
        if (objects.add(blob) && !walk.getObjectReader().has(blob)) {
            throw new MissingObjectException(blob, Constants.OBJ_BLOB);
        }
    }
}
