package io.codesandbox.sandbox.sync;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.ImportFolder;
import io.codesandbox.project.PatternList;
import io.codesandbox.project.scan.ProjectScanner;
import io.codesandbox.sandbox.transfer.Import;
import io.codesandbox.sandbox.workspace.Workspace;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** One session's copy of the project, which follows the host. It is used by one call at a time. */
final class ProjectMirror {
    private static final int MAX_FOLLOWED = 10_000;

    /** A path that was imported by name, with that call's exclusions. */
    private record Followed(WorkspacePath path, PatternList exclude) {
        boolean covers(String other, boolean isFolder) {
            boolean onTheWay = isFolder && path.value().startsWith(other + "/");
            boolean inside = path.holds(other);
            return onTheWay || (inside && !exclude.lists(other, isFolder) && !exclude.listsAFolderOf(other));
        }
    }

    private final Baseline baseline;
    private final Workspace workspace;
    private final SyncState state = new SyncState();
    private final Set<Followed> followed = new LinkedHashSet<>();
    private final FollowedRepositories repositories;
    private final ProjectScanner scanner;
    private int judgementsInGit;

    ProjectMirror(ImportFolder source, Baseline baseline, Workspace workspace) {
        this.baseline = baseline;
        this.workspace = workspace;
        this.scanner = new ProjectScanner(
                source, (path, isFolder) -> followed.stream().anyMatch(each -> each.covers(path, isFolder)), state);
        this.repositories = new FollowedRepositories(scanner, state, workspace);
    }

    /** Carries in what has changed on the host. */
    void refresh(CallContext call) {
        scan(call);
        carryIn(call);
        state.loaded = true;
    }

    /**
     * Does most of the first refresh early. Returns false if the project is over these limits, or if there is something to tell,
     * which might no longer be true at the first call.
     */
    boolean copyAhead(int maxFiles, long maxBytes, CallContext work) {
        scan(work);
        long bytes = state.pending.stream()
                .flatMap(path -> scanner.find(path.value()).stream())
                .mapToLong(file -> Baseline.footprintOf(file.size()))
                .sum();
        if (state.pending.size() > maxFiles || bytes > maxBytes) {
            scanner.project().close();
            return false;
        }
        carryIn(work);
        return !state.hasAnythingToTell();
    }

    private void scan(CallContext call) {
        try {
            scanner.scan(call);
        } catch (IOException e) {
            throw HostFolder.failure("The project could not be read, so the call did not run", e);
        }
    }

    private void carryIn(CallContext call) {
        try {
            boolean rulesAreNew = scanner.judgements() != judgementsInGit;
            if (rulesAreNew && state.loaded) {
                state.pending.stream().filter(this::isNewlyWithheld).forEach(repositories::withhold);
            }
            state.pending.addAll(state.conflicts);
            if (!state.pending.isEmpty() || !state.newFolders.isEmpty() || !state.goneFolders.isEmpty()) {
                new Reconciler(scanner, baseline, state, workspace, call).run(state.pending);
            }
            if (rulesAreNew || state.leftOutChanged) {
                boolean current = repositories.refresh();
                call.throwIfCancelled();
                judgementsInGit = scanner.judgements();
                state.leftOutChanged = !current;
            }
        } finally {
            scanner.project().repositories().releaseFiles();
        }
    }

    private boolean isNewlyWithheld(WorkspacePath path) {
        return baseline.get(path) != null && scanner.project().visibility().isWithheldFromGit(path.value());
    }

    /** The call may have ended a conflict. */
    void recheckConflicts(CallContext call) {
        if (!state.conflicts.isEmpty()) {
            refresh(call);
        }
    }

    void tell(CallContext call) {
        state.tell(call);
    }

    Set<WorkspacePath> conflicts() {
        return state.conflicts;
    }

    /** From now on these are kept current, whether git ignores them or not. */
    void follow(List<WorkspacePath> paths, PatternList exclude) {
        if (followed.size() + paths.size() > MAX_FOLLOWED) {
            throw new SandboxException(
                    ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                    "This session follows as many named paths as it can. Name their folders in a new one.");
        }
        followed.removeIf(
                earlier -> paths.contains(earlier.path()) && exclude.patterns().isEmpty());
        paths.forEach(path -> followed.add(new Followed(path, exclude)));
        scanner.judgeAllAtNextScan();
    }

    /**
     * Does the part of an import that is about following the host, and returns the rest. Paths get the host's spelling, by
     * which its later edits are known. With {@code overwrite}, a conflict over a file that the host no longer has ends by
     * deleting it.
     */
    Import.Request prepare(Import.Request request) {
        List<WorkspacePath> gone = state.conflicts.stream()
                .filter(path ->
                        request.overwrite() && scanner.find(path.value()).isEmpty())
                .filter(path -> request.paths().stream()
                        .anyMatch(named -> new Followed(named, request.exclude()).covers(path.value(), false)))
                .toList();
        workspace.files().delete(gone);
        gone.forEach(baseline::forget);
        gone.forEach(state::carriedIn);
        HostFolder host = scanner.project().folder();
        return new Import.Request(
                request.paths().stream()
                        .filter(path -> !gone.contains(path))
                        .map(host::spelling)
                        .toList(),
                request.exclude(),
                request.overwrite());
    }

    /** For a path whose baseline an import or an export has set. */
    void lookAgainAt(WorkspacePath path) {
        state.finish(path);
        state.pending.add(path);
    }

    Optional<String> hintAboutMissing(Collection<String> paths) {
        return new MissingFiles(scanner, state, baseline).hintAbout(paths);
    }

    /** As {@link Baseline#state}. */
    Supplier<LinkState.Mirror> state() {
        boolean loaded = state.loaded;
        List<LinkState.Followed> named = followed.stream()
                .map(each -> new LinkState.Followed(
                        each.path().value(), each.exclude().lines()))
                .toList();
        List<String> conflicts =
                state.conflicts.stream().map(WorkspacePath::value).toList();
        SortedMap<String, String> leftOut = new TreeMap<>();
        state.leftOut.forEach((path, reason) -> leftOut.put(path.value(), reason));
        Supplier<SortedMap<String, LinkState.Repository>> sent = repositories.state();
        return () -> new LinkState.Mirror(loaded, named, conflicts, leftOut, sent.get());
    }

    /** After the baseline. The first scan then compares every file by its content. */
    void restore(LinkState.Mirror saved) {
        saved.followed()
                .forEach(each -> followed.add(
                        new Followed(LinkState.path(each.path()), PatternList.again(each.exclude(), "exclude"))));
        state.pending.addAll(baseline.paths());
        saved.conflicts().forEach(path -> state.conflicts.add(LinkState.path(path)));
        saved.leftOut().forEach((path, reason) -> state.leftOut.put(LinkState.path(path), reason));
        state.loaded = saved.loaded();
        repositories.restore(saved.repositories());
    }

    /** The other's first scan then compares every file by its content. */
    void copyTo(ProjectMirror other) {
        other.followed.addAll(followed);
        other.state.pending.addAll(baseline.paths());
        state.copyTo(other.state);
        repositories.copyTo(other.repositories);
    }
}
