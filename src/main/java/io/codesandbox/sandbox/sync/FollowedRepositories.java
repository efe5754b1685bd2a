package io.codesandbox.sandbox.sync;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.git.GitFile;
import io.codesandbox.project.git.HostRepository;
import io.codesandbox.project.git.Repositories;
import io.codesandbox.project.git.SandboxRepository;
import io.codesandbox.project.git.UnreadableRepositoryException;
import io.codesandbox.project.scan.ProjectScanner;
import io.codesandbox.sandbox.transfer.GitUploads;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.eclipse.jgit.lib.ObjectId;

/** Keeps each repository in the sandbox at one commit, the host's HEAD, with the host's index. Only new objects are sent. */
final class FollowedRepositories {
    /** Past this many packs, they are replaced by one. */
    private static final int MAX_PACKS = 200;

    /** What a sandbox has been given of one repository. */
    private static final class Given {
        private final Set<ObjectId> objects = new HashSet<>();
        private final Set<ObjectId> commits = new LinkedHashSet<>();
        private final Set<WorkspacePath> objectFiles = new HashSet<>();
        private String branch = "";
        private String state = "";
    }

    private final Map<WorkspacePath, Given> given = new HashMap<>();
    private final Map<WorkspacePath, String> faults = new HashMap<>();

    /** {@code purge}: whether something is now withheld that earlier objects may hold. */
    void refresh(ProjectScanner scanner, SyncState state, Workspace workspace, boolean purge) {
        Map<String, SandboxRepository> made = new HashMap<>();
        NavigableSet<WorkspacePath> workTrees = new TreeSet<>(Comparator.reverseOrder());
        workTrees.addAll(scanner.workTrees());
        if (scanner.tracking().repositoryOf("").isPresent()) {
            workTrees.add(PathRules.ANY_SPELLING.orRoot(".", "the project"));
        }
        try {
            // In this order a submodule comes before the repository that names its commit.
            for (WorkspacePath workTree : workTrees) {
                try {
                    Optional<Repositories.Place> place = scanner.tracking().repositoryOf(workTree.value());
                    HostRepository host = scanner.project()
                            .repositories()
                            .at(place.map(found -> found.repository().workTree())
                                    .orElse(scanner.project().folder().resolveExactly(workTree)));
                    String folder = scanner.workTrees().contains(workTree)
                            ? ""
                            : place.orElseThrow().path();
                    SandboxRepository repository =
                            SandboxRepository.ofOneCommit(host, folder, view(workTree.below(""), scanner, state, made));
                    made.put(workTree.below(""), repository);
                    send(workTree.child(".git"), repository, workspace, purge);
                    faults.remove(workTree);
                } catch (UnreadableRepositoryException e) {
                    noteFault(workTree, e.getMessage(), state);
                } catch (SandboxException e) {
                    noteFault(
                            workTree,
                            e.code() == ErrorCode.WORKSPACE_LIMIT_EXCEEDED
                                    ? SyncState.NO_ROOM
                                    : "could not be brought up to date",
                            state);
                }
            }
        } finally {
            made.values().forEach(SandboxRepository::close);
        }
    }

    private void noteFault(WorkspacePath workTree, String fault, SyncState state) {
        if (!fault.equals(faults.put(workTree, fault))) {
            state.cannotBeCopied(workTree.below(".git"), fault);
        }
    }

    /** A file that is too large for the workspace is too large for its repository. */
    private static SandboxRepository.View view(
            String prefix, ProjectScanner scanner, SyncState state, Map<String, SandboxRepository> made) {
        Map<String, String> leftOut = new HashMap<>();
        state.leftOut.forEach((path, reason) -> leftOut.put(path.value(), reason));
        return new SandboxRepository.View() {
            @Override
            public boolean isWithheld(String file) {
                return SyncState.NO_ROOM.equals(leftOut.get(prefix + file))
                        || scanner.project().visibility().isWithheldFromGit(prefix + file);
            }

            @Override
            public boolean isCopied(String path) {
                return (scanner.find(prefix + path).isPresent() && !leftOut.containsKey(prefix + path))
                        || submodule(path).isPresent();
            }

            @Override
            public Optional<SandboxRepository> submodule(String path) {
                return Optional.ofNullable(made.get(prefix + path + "/"));
            }
        };
    }

    private void send(WorkspacePath dotGit, SandboxRepository repository, Workspace workspace, boolean purge) {
        Given had = given.computeIfAbsent(dotGit, unused -> new Given());
        String state = repository.digest();
        if (state.equals(had.state) && !purge) {
            return;
        }
        List<WorkspacePath> objectFiles = List.copyOf(had.objectFiles);
        boolean intact = workspace.files().stat(objectFiles).stream().allMatch(status -> status.kind() == Kind.FILE);
        if (purge
                || !intact
                || objectFiles.stream()
                                .filter(file -> file.value().endsWith(".pack"))
                                .count()
                        > MAX_PACKS) {
            if (intact || purge) {
                workspace.files().delete(objectFiles);
            }
            had.objectFiles.clear();
            had.objects.clear();
        }
        had.state = "";
        repository.head().ifPresent(had.commits::add);
        List<GitFile> files = repository.filesBeside(had.objects, had.commits);
        List<Upload> uploads = GitUploads.of(dotGit, files);
        workspace.upload(uploads, true, (path, refusal) -> {
            throw refusal;
        });
        if (!had.branch.equals(repository.branch()) && had.branch.startsWith("refs/")) {
            workspace.files().delete(List.of(dotGit.child(had.branch)));
        }
        files.stream()
                .filter(file -> file.name().startsWith("objects/"))
                .forEach(file -> had.objectFiles.add(dotGit.child(file.name())));
        repository.objects().forEach(object -> had.objects.add(object.copy()));
        had.branch = repository.branch();
        had.state = state;
    }

    void copyTo(FollowedRepositories other) {
        other.faults.putAll(faults);
        given.forEach((dotGit, had) -> {
            Given copy = new Given();
            copy.objects.addAll(had.objects);
            copy.commits.addAll(had.commits);
            copy.objectFiles.addAll(had.objectFiles);
            copy.branch = had.branch;
            copy.state = had.state;
            other.given.put(dotGit, copy);
        });
    }
}
