package io.codesandbox.sandbox.sync;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.ImportFolder;
import io.codesandbox.project.PatternList;
import io.codesandbox.sandbox.transfer.Import;
import io.codesandbox.sandbox.transfer.ImportRecorder;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.support.Fingerprint;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;

/** What ties a session to the user's project: what it has had from there, and whether it follows the host. */
public final class ProjectLink implements ImportRecorder {
    private final Baseline baseline;
    private final Workspace workspace;
    private final ProjectLinks links;
    private @Nullable ProjectMirror mirror;
    private final Set<String> ofEnvironment = new HashSet<>();
    private final Map<String, LinkState.HandedOver> handedOver = new HashMap<>();
    private boolean imported;

    ProjectLink(ProjectLinks links, Baseline baseline, Workspace workspace) {
        this.links = links;
        this.baseline = baseline;
        this.workspace = workspace;
    }

    /** For a workspace that is still empty. */
    public void followHost() {
        mirror = new ProjectMirror(links.source(), baseline, workspace);
        imported = true;
    }

    /** The same, and copies the project before any call. Returns false if the workspace is of no use to a session. */
    public boolean followAhead(ImportFolder folder, int maxFiles, long maxBytes, CallContext work) {
        ProjectMirror early = new ProjectMirror(folder, baseline, workspace);
        mirror = early;
        imported = true;
        return early.copyAhead(maxFiles, maxBytes, work);
    }

    public boolean followsHost() {
        return mirror != null;
    }

    public boolean hasImported() {
        return imported;
    }

    /** The one that it has imported from. */
    public Optional<String> folder() {
        return imported && links.enabled() ? Optional.of(links.source().identity()) : Optional.empty();
    }

    public Baseline baseline() {
        return baseline;
    }

    /** The paths that the last sync found in conflict. */
    public Set<WorkspacePath> conflicts() {
        return mirror == null ? Set.of() : mirror.conflicts();
    }

    /** Does a call's work on a current copy, and adds what the model has to know about that to the call's result. */
    public <T> T around(CallContext call, BooleanSupplier sandboxIsAlive, Supplier<T> work) {
        ProjectMirror following = mirror;
        if (following == null) {
            return work.get();
        }
        following.refresh(call);
        try {
            T result = work.get();
            if (result instanceof RunResult run) {
                following
                        .hintAboutMissing(MissingFiles.namedIn(
                                run.exitCode() == 0 ? run.stderr() : run.stdout() + "\n" + run.stderr()))
                        .ifPresent(call.syncNotes()::hint);
            }
            if (sandboxIsAlive.getAsBoolean()) {
                recheckConflicts(following, call);
            }
            return result;
        } catch (SandboxException refusal) {
            if (refusal.code() == ErrorCode.FILE_NOT_FOUND) {
                following
                        .hintAboutMissing(refusal.subject().map(WorkspacePath::value).stream()
                                .toList())
                        .ifPresent(call.syncNotes()::hint);
            }
            throw refusal;
        } finally {
            following.tell(call);
        }
    }

    /** The work is done, so its result is not lost to a failure here. The next call meets that failure before it runs. */
    private static void recheckConflicts(ProjectMirror following, CallContext call) {
        try {
            following.recheckConflicts(call);
        } catch (SandboxException e) {
            call.throwIfCancelled();
        }
    }

    /** Records that the host now has the sandbox's change to this path. {@code content}: null if that was its deletion. */
    public void exported(WorkspacePath path, HostFile.@Nullable Content content) {
        if (content == null) {
            baseline.forget(path);
        } else {
            baseline.agree(path, content, Optional.empty());
        }
        if (mirror != null) {
            mirror.lookAgainAt(path);
        }
    }

    /** Records that the user has this change as a patch. {@code version}: the sandbox's, or null if it has deleted the file. */
    public void handedOver(WorkspacePath path, @Nullable FileVersion version) {
        if (handedOver.size() > 2L * workspace.maxEntries()) {
            handedOver.clear();
        }
        handedOver.put(path.value(), new LinkState.HandedOver(version));
    }

    /** Keeps these current, though git may ignore them. */
    public void follow(List<WorkspacePath> paths, PatternList exclude) {
        if (mirror != null && !paths.isEmpty()) {
            mirror.follow(paths, exclude);
        }
    }

    @Override
    public boolean records() {
        return links.enabled();
    }

    @Override
    public boolean hasOwnRepositories() {
        return followsHost();
    }

    @Override
    public Import.Request prepare(Import.Request request) {
        if (baseline.paths().size() > 2L * workspace.maxEntries()) {
            throw new SandboxException(
                    ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                    "This session has imported as many different files as it can keep track of. Import into a new sandbox.");
        }
        return mirror == null ? request : mirror.prepare(request);
    }

    @Override
    public Set<WorkspacePath> editedAmong(List<WorkspacePath> paths, CallContext call) {
        List<WorkspacePath> known = paths.stream()
                .filter(path -> followsHost()
                        && (baseline.get(path) != null || conflicts().contains(path)))
                .toList();
        Map<WorkspacePath, SandboxFiles.Found> found =
                new SandboxFiles(workspace, call).look(known, (path, size) -> true);
        return known.stream()
                .filter(path -> !requireNonNull(found.get(path)).is(baseline.get(path)))
                .collect(Collectors.toSet());
    }

    @Override
    public void keep(HostFile.Content content) {
        content.bytes().ifPresent(bytes -> links.texts().keep(content.version().content(), bytes));
    }

    @Override
    public void copied(WorkspacePath path, FileVersion version, Optional<ObjectId> blob) {
        baseline.agree(path, new HostFile.Content(version, Optional.empty()), blob);
        if (mirror != null) {
            mirror.lookAgainAt(path);
        }
    }

    @Override
    public void finished(Import.Request request) {
        imported = true;
        follow(request.paths(), request.exclude());
    }

    /** {@code paths}: the files and folders that a prepared image has put in the workspace. */
    public void leaveOutOfChanges(List<String> paths) {
        ofEnvironment.addAll(paths);
    }

    public boolean isOfEnvironment(WorkspacePath path) {
        return path.lineage().stream().anyMatch(ofEnvironment::contains);
    }

    /** For a save. It is copied now, and the supplier may be asked on any thread. */
    public Supplier<LinkState> state() {
        boolean hasImported = imported;
        Supplier<SortedMap<String, LinkState.Agreed>> agreed = baseline.state();
        SortedSet<String> products = new TreeSet<>(ofEnvironment);
        SortedMap<String, LinkState.HandedOver> given = new TreeMap<>(handedOver);
        Optional<Supplier<LinkState.Mirror>> following =
                Optional.ofNullable(mirror).map(ProjectMirror::state);
        return () -> new LinkState(
                hasImported,
                agreed.get(),
                products,
                given,
                following.map(Supplier::get).orElse(null));
    }

    /** For a workspace that holds the files of the same save. */
    public void restore(LinkState state) {
        baseline.restore(state.baseline());
        imported = state.imported();
        ofEnvironment.addAll(state.ofEnvironment());
        handedOver.putAll(state.handedOver());
        if (state.mirror() != null) {
            followHost();
            requireNonNull(mirror).restore(state.mirror());
        }
    }

    /** The agreed contents that git does not have, each with its text if the server still does. Safe on any thread. */
    public Map<Fingerprint, Optional<byte[]>> mergeBases(LinkState state) {
        Map<Fingerprint, Optional<byte[]>> texts = new LinkedHashMap<>();
        state.baseline().values().stream()
                .filter(agreed -> agreed.blob() == null)
                .map(agreed -> agreed.version().content())
                .forEach(content -> texts.put(content, links.texts().find(content)));
        return texts;
    }

    public void keepMergeBase(byte[] text) {
        links.texts().keep(Fingerprint.of(text), text);
    }

    /** For a fork, whose workspace is a copy of this one. */
    public void copyTo(ProjectLink other) {
        baseline.copyTo(other.baseline);
        other.imported = imported;
        other.ofEnvironment.addAll(ofEnvironment);
        if (mirror != null) {
            other.followHost();
            mirror.copyTo(requireNonNull(other.mirror));
        }
    }
}
