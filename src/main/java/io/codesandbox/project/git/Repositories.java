package io.codesandbox.project.git;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The repositories that one pass over the user's folder meets, each opened once. */
public final class Repositories implements AutoCloseable {
    /** A path as the repository that it lies in names it. */
    public record Place(HostRepository repository, String path) {}

    private final Map<Path, HostRepository> opened = new HashMap<>();
    private final Map<Path, UnreadableRepositoryException> unreadable = new HashMap<>();

    /** Two threads of one import may ask at once. */
    public synchronized HostRepository at(Path workTree) throws UnreadableRepositoryException {
        if (unreadable.containsKey(workTree)) {
            throw unreadable.get(workTree);
        }
        HostRepository repository = opened.get(workTree);
        if (repository == null) {
            try {
                repository = HostRepository.open(workTree);
            } catch (UnreadableRepositoryException e) {
                unreadable.put(workTree, e);
                throw e;
            }
            opened.put(workTree, repository);
        }
        return repository;
    }

    /** Where a linked worktree's repository has its own work tree. Empty for any other folder. */
    public static Optional<Path> mainWorkTreeOf(Path workTree) {
        try {
            if (Files.isDirectory(workTree.resolve(".git"))) {
                return Optional.empty();
            }
            GitFolder folder = GitFolder.of(workTree);
            return folder.common().endsWith(".git")
                    ? Optional.ofNullable(folder.common().getParent())
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The entry in the nearest repository above it, if there is one and it can be read. */
    public Optional<Place> around(Path entry) {
        for (Path folder = entry.getParent(); folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve(".git"), LinkOption.NOFOLLOW_LINKS)) {
                try {
                    return Optional.of(new Place(
                            at(folder), folder.relativize(entry).toString().replace(File.separatorChar, '/')));
                } catch (UnreadableRepositoryException e) {
                    return Optional.empty();
                }
            }
        }
        return Optional.empty();
    }

    /** The files that change when the state of a repository that was met does. */
    public synchronized List<Path> stateFiles() {
        return Stream.concat(
                        opened.values().stream().flatMap(HostRepository::stateFiles),
                        unreadable.keySet().stream()
                                .flatMap(workTree ->
                                        Stream.of(".git", ".git/config").map(workTree::resolve)))
                .toList();
    }

    /** Closes the packs, which Windows would not let git replace. They are opened again when they are needed. */
    public synchronized void releaseFiles() {
        opened.values().forEach(HostRepository::releaseFiles);
    }

    @Override
    public synchronized void close() {
        opened.values().forEach(HostRepository::close);
    }
}
