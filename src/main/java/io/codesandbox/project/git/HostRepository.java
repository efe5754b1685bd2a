package io.codesandbox.project.git;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jgit.dircache.DirCache;
import org.eclipse.jgit.dircache.DirCacheBuilder;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.errors.CorruptObjectException;
import org.eclipse.jgit.errors.LargeObjectException;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;

/** A repository of the user's, as it was when it was opened. Paths are relative to its work tree. */
public final class HostRepository implements AutoCloseable {
    private static final int MAX_TRACKED = 500_000;

    private final Path workTree;
    private final GitFolder folder;
    private final GitSettings settings;
    private final Repository repository;
    private final Ref head;
    private final DirCache index;
    private final boolean indexFromHead;

    private HostRepository(Path workTree, GitFolder folder, GitSettings settings, Repository repository)
            throws IOException {
        this.workTree = workTree;
        this.folder = folder;
        this.settings = settings;
        this.repository = repository;
        String objectFormat = repository.getConfig().getString("extensions", null, "objectFormat");
        if (objectFormat != null && !objectFormat.equals("sha1")) {
            throw new UnreadableRepositoryException("names its objects by SHA-256, which cannot be read");
        }
        this.head = Optional.ofNullable(repository.exactRef(Constants.HEAD))
                .orElseThrow(() -> new UnreadableRepositoryException("has no HEAD"));
        Optional<DirCache> own = readIndex(folder.own().resolve("index"));
        this.indexFromHead = own.isEmpty();
        this.index = own.isPresent() ? own.get() : indexOfHead();
    }

    /** {@code workTree}: a real path that has a .git. */
    public static HostRepository open(Path workTree) throws UnreadableRepositoryException {
        Repository repository = null;
        try {
            GitFolder folder = GitFolder.of(workTree);
            GitSettings settings = new GitSettings(folder);
            repository = new FileRepositoryBuilder()
                    .setFS(JGitIsolation.FILES)
                    .setWorkTree(workTree.toFile())
                    .setGitDir(folder.own().toFile())
                    .setGitCommonDir(folder.common().toFile())
                    .build();
            return new HostRepository(workTree, folder, settings, repository);
        } catch (IOException | RuntimeException e) {
            if (repository != null) {
                repository.close();
            }
            throw UnreadableRepositoryException.of(e);
        }
    }

    /** Empty for a split or a sparse index, which JGit does not read. */
    private static Optional<DirCache> readIndex(Path file) throws IOException {
        if (Files.exists(file)) {
            // JGit allocates for as many entries as the header says.
            try (DataInputStream header = new DataInputStream(Files.newInputStream(file))) {
                header.skipNBytes(8);
                if (header.readInt() > MAX_TRACKED) {
                    throw new UnreadableRepositoryException("tracks more than " + MAX_TRACKED + " files");
                }
            }
        }
        try {
            return Optional.of(DirCache.read(file.toFile(), JGitIsolation.FILES));
        } catch (CorruptObjectException unsupported) {
            return Optional.empty();
        }
    }

    private DirCache indexOfHead() throws IOException {
        DirCache made = DirCache.newInCore();
        ObjectId commit = head.getObjectId();
        if (commit != null) {
            try (RevWalk objects = newWalk()) {
                DirCacheBuilder entries = made.builder();
                VisibleTree.of(objects, objects.parseCommit(commit).getTree(), (path, mode, id) -> {
                    if (mode != FileMode.TYPE_TREE) {
                        DirCacheEntry entry = new DirCacheEntry(path);
                        entry.setFileMode(FileMode.fromBits(mode));
                        entry.setObjectId(id);
                        entries.add(entry);
                    }
                    return id;
                });
                entries.finish();
            }
        }
        return made;
    }

    public Path workTree() {
        return workTree;
    }

    public GitSettings settings() {
        return settings;
    }

    public boolean tracks(String path) {
        return index.findEntry(path) >= 0;
    }

    /** {@code below}: a folder, or empty for all. */
    public Stream<String> trackedBelow(String below) {
        return entriesBelow(below).stream().map(DirCacheEntry::getPathString);
    }

    /** As the index has them, which keeps only the low 32 bits of a size. */
    public long trackedBytesBelow(String below) {
        return entriesBelow(below).stream()
                .mapToLong(entry -> Integer.toUnsignedLong(entry.getLength()))
                .sum();
    }

    /** The object that the index has for a file, if the file's size and time are those in the index. */
    public Optional<ObjectId> cleanBlob(String path, long size, Instant modified) {
        DirCacheEntry entry = index.getEntry(path);
        boolean clean = entry != null
                && entry.getLength() == size
                && entry.getLastModifiedInstant().equals(modified);
        return clean ? Optional.of(entry.getObjectId()) : Optional.empty();
    }

    /** Empty if the blob is gone, damaged or larger. */
    public Optional<byte[]> read(ObjectId blob, int mostBytes) {
        try {
            ObjectLoader content = repository.open(blob, Constants.OBJ_BLOB);
            return content.getSize() <= mostBytes ? Optional.of(content.getBytes(mostBytes)) : Optional.empty();
        } catch (IOException | LargeObjectException e) {
            return Optional.empty();
        }
    }

    Stream<Path> stateFiles() {
        return Stream.of(
                        Stream.of("HEAD", "index", "reftable/tables.list").map(folder.own()::resolve),
                        Stream.of("packed-refs", "reftable/tables.list", "config")
                                .map(folder.common()::resolve),
                        Stream.of(head)
                                .filter(Ref::isSymbolic)
                                .map(ref ->
                                        folder.common().resolve(ref.getLeaf().getName())),
                        settings.ignoreFiles().stream())
                .flatMap(files -> files);
    }

    void releaseFiles() {
        repository.getObjectDatabase().close();
    }

    List<DirCacheEntry> entriesBelow(String below) {
        return List.of(index.getEntriesWithin(below));
    }

    /** Whether the index could not be read, so that HEAD's files stand in for it. */
    boolean hasIndexFromHead() {
        return indexFromHead;
    }

    /** At least as many as it holds. */
    public long objectCount() {
        return folder.objectCount();
    }

    GitFolder folder() {
        return folder;
    }

    Ref head() {
        return head;
    }

    List<Ref> refs() throws IOException {
        return repository.getRefDatabase().getRefsByPrefix(Constants.R_REFS);
    }

    /** Closing it closes its reader. */
    RevWalk newWalk() {
        RevWalk walk = new RevWalk(repository);
        walk.setRetainBody(false);
        return walk;
    }

    @Override
    public void close() {
        repository.close();
    }
}
