package io.codesandbox.project.scan;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.ImportFolder;
import io.codesandbox.project.ProjectView;
import io.codesandbox.project.Tracking;
import io.codesandbox.support.PlainFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows the files of the project, and finds which have changed. Every scan looks at every entry's stamp, so it cannot miss an
 * edit as a watcher can. A folder is listed again only if its own stamp has changed, and everything is judged again only if a
 * file of rules has.
 */
public final class ProjectScanner {
    public static final String IGNORED = "is ignored by git, or is in a usual build or environment folder";

    private static final int MAX_ENTRIES = 400_000;
    /** On these, adding or removing an entry is known to change its folder's stamp. Elsewhere each scan lists every folder. */
    private static final Set<String> STAMP_FOLDERS =
            Set.of("ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "apfs");

    /** Is told of each path whose state may differ from that at the last scan. */
    public interface Listener {
        void file(WorkspacePath path);

        void folder(WorkspacePath path, boolean exists);

        void cannotBeCopied(String path, String reason);
    }

    private final ImportFolder source;
    private final BiPredicate<String, Boolean> followed;
    private final Listener listener;
    private final ScannedFolder top = new ScannedFolder(PathRules.ANY_SPELLING.orRoot(".", "the project"));
    private final List<ScannedFolder> allFolders = new ArrayList<>();
    private final List<Stamp> rulesElsewhere = new ArrayList<>();
    private @Nullable ProjectView project;
    private @Nullable Tracking tracking;
    private boolean listsAlways;
    private boolean mustJudgeAll = true;
    private int judgements;
    private int entries;
    private Instant began = Instant.now();

    /** {@code followed}: whether a path is wanted though it does not belong to the project; and whether it is a folder. */
    public ProjectScanner(ImportFolder source, BiPredicate<String, Boolean> followed, Listener listener) {
        this.source = source;
        this.followed = followed;
        this.listener = listener;
    }

    public void scan(CallContext call) throws IOException {
        began = Instant.now();
        boolean judgesAll = mustJudgeAll || anyRuleMayHaveChanged();
        // It stays set if this scan is cut short.
        mustJudgeAll = true;
        if (judgesAll || !scanChangedParts(call)) {
            judgeAll(call);
        }
        mustJudgeAll = false;
    }

    /** For when more is followed. */
    public void judgeAllAtNextScan() {
        mustJudgeAll = true;
    }

    /** Rises whenever the rules or git's state may have changed. */
    public int judgements() {
        return judgements;
    }

    public ProjectView project() {
        return requireNonNull(project);
    }

    public Tracking tracking() {
        return requireNonNull(tracking);
    }

    public Optional<HostFile> find(String path) {
        ScannedFolder folder = folderAt(WorkspacePath.parentOf(path));
        return Optional.ofNullable(folder == null ? null : folder.files.get(WorkspacePath.nameOf(path)))
                .map(ScannedFolder.Entry::file);
    }

    public boolean hasFolder(String path) {
        return folderAt(path) != null;
    }

    public boolean hasGit(WorkspacePath path) {
        ScannedFolder folder = folderAt(path.value());
        return folder != null && folder.hasGit;
    }

    /** The folders that have a .git. */
    public List<WorkspacePath> workTrees() {
        return allFolders.stream()
                .filter(folder -> folder.hasGit)
                .map(folder -> folder.path)
                .toList();
    }

    /** The paths of the entries with this name that are on the host but no part of the project, each with the reason. */
    public Map<String, String> passedOver(String name) {
        Map<String, String> found = new TreeMap<>();
        for (ScannedFolder folder : allFolders) {
            Optional.ofNullable(folder.passedOver.get(name))
                    .ifPresent(reason -> found.put(folder.path.below(name), reason));
        }
        return found;
    }

    private @Nullable ScannedFolder folderAt(String path) {
        if (path.isEmpty()) {
            return top;
        }
        ScannedFolder parent = folderAt(WorkspacePath.parentOf(path));
        return parent == null ? null : parent.folders.get(WorkspacePath.nameOf(path));
    }

    private boolean anyRuleMayHaveChanged() {
        return rulesElsewhere.stream().anyMatch(Stamp::mayHaveChanged)
                || allFolders.stream()
                        .anyMatch(folder -> folder.rules.values().stream().anyMatch(Stamp::mayHaveChanged));
    }

    /** Returns false if a file of rules, or a repository, has come or gone. */
    private boolean scanChangedParts(CallContext call) throws IOException {
        boolean anyListed = false;
        for (OutdatedFolder outdated : OutdatedFolder.among(allFolders, listsAlways)) {
            ScannedFolder folder = outdated.folder();
            // Those above come first, and may have dropped it.
            if (!folder.equals(folderAt(folder.path.value())) || updateInPlace(outdated)) {
                continue;
            }
            if (!list(folder, false, call)) {
                return false;
            }
            anyListed = true;
        }
        if (anyListed) {
            collectFolders();
        }
        return true;
    }

    /** Returns false if the folder must be listed instead. */
    private boolean updateInPlace(OutdatedFolder outdated) {
        if (outdated.needsListing()) {
            return false;
        }
        for (ScannedFolder.Entry before : outdated.editedFiles()) {
            Path place = before.file().place();
            try {
                BasicFileAttributes now = PlainFiles.attributes(place);
                if (!now.isRegularFile()) {
                    return false;
                }
                remember(outdated.folder(), before.path(), new HostFile(place, now));
            } catch (IOException gone) {
                return false;
            }
        }
        return true;
    }

    private void judgeAll(CallContext call) throws IOException {
        ProjectView fresh = source.open();
        project = fresh;
        tracking = new Tracking(fresh);
        judgements++;
        listsAlways = !STAMP_FOLDERS.contains(
                Files.getFileStore(fresh.folder().root()).type());
        list(top, true, call);
        collectFolders();
        rulesElsewhere.clear();
        Stream.of(
                        fresh.visibility().ruleFiles(),
                        tracking().rulesAbove(),
                        fresh.repositories().stateFiles())
                .flatMap(List::stream)
                .distinct()
                .forEach(file -> rulesElsewhere.add(Stamp.throughLinks(file, began)));
    }

    private void collectFolders() {
        allFolders.clear();
        top.forEachFolder(allFolders::add);
        entries =
                allFolders.stream().mapToInt(folder -> 1 + folder.files.size()).sum();
    }

    /** {@code judgesAll}: whether the rules are new. If not, this returns false as soon as it finds them outdated. */
    private boolean list(ScannedFolder folder, boolean judgesAll, CallContext call) throws IOException {
        call.throwIfCancelled();
        folder.stamp = Stamp.of(project().folder().resolveExactly(folder.path), began);
        FolderListing listing = FolderListing.of(project().folder(), folder.path);
        if (!judgesAll
                && (listing.hasGit() != folder.hasGit
                        || !listing.ruleFiles().keySet().equals(folder.rules.keySet()))) {
            return false;
        }
        folder.hasGit = listing.hasGit();
        if (judgesAll) {
            folder.rules.clear();
            listing.ruleFiles().forEach((name, file) -> folder.rules.put(name, Stamp.throughLinks(file, began)));
            tracking().repositoryOf(folder.path.value()); // so that an empty repository's state is watched too
        }
        Map<String, String> passedOverBefore = new HashMap<>(folder.passedOver);
        folder.passedOver.clear();
        Set<String> files = new HashSet<>();
        Set<String> folders = new HashSet<>();
        for (FolderListing.Entry entry : listing.entries()) {
            boolean known = (entry.isFolder() ? folder.folders : folder.files).containsKey(entry.name());
            Optional<String> reason = known && !judgesAll
                    ? Optional.empty()
                    : whyPassedOver(folder.path.below(entry.name()), entry.isFolder());
            if (reason.isEmpty() && entry.fault() != null) {
                reason = Optional.of(entry.fault());
                if (!entry.fault().equals(passedOverBefore.get(entry.name()))) {
                    listener.cannotBeCopied(folder.path.below(entry.name()), entry.fault());
                }
            }
            if (reason.isPresent()) {
                folder.passedOver.put(entry.name(), reason.get());
            } else if (entry.isFolder()) {
                folders.add(entry.name());
            } else {
                files.add(entry.name());
                update(folder, entry);
            }
        }
        dropAllBut(folder, files, folders);
        for (String name : folders) {
            ScannedFolder below = folder.folders.get(name);
            boolean isNew = below == null;
            if (below == null) {
                below = new ScannedFolder(folder.path.child(name));
                folder.folders.put(name, below);
                count();
                listener.folder(below.path, true);
            }
            if ((isNew || judgesAll) && !list(below, judgesAll, call)) {
                return false;
            }
        }
        return true;
    }

    private Optional<String> whyPassedOver(String path, boolean isFolder) {
        Optional<String> withheld = project().visibility().whyWithheld(path, isFolder);
        return withheld.isPresent() || tracking().belongs(path, isFolder) || followed.test(path, isFolder)
                ? withheld
                : Optional.of(IGNORED);
    }

    private void update(ScannedFolder folder, FolderListing.Entry entry) {
        ScannedFolder.Entry before = folder.files.get(entry.name());
        if (before == null || before.stamp().mayHaveChanged()) {
            WorkspacePath path = before == null ? folder.path.child(entry.name()) : before.path();
            remember(folder, path, requireNonNull(entry.file()));
        }
        if (before == null) {
            count();
        }
    }

    private void remember(ScannedFolder folder, WorkspacePath path, HostFile file) {
        folder.files.put(
                WorkspacePath.nameOf(path.value()), new ScannedFolder.Entry(path, file, Stamp.of(file.place(), began)));
        listener.file(path);
    }

    private void count() {
        if (++entries > MAX_ENTRIES) {
            collectFolders();
        }
        if (entries > MAX_ENTRIES) {
            throw new SandboxException(
                    ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                    "The project has more than " + MAX_ENTRIES
                            + " files and folders. Call create_sandbox, and import a part of it.");
        }
    }

    private void dropAllBut(ScannedFolder folder, Set<String> files, Set<String> folders) {
        folder.files.forEach((name, entry) -> {
            if (!files.contains(name)) {
                listener.file(entry.path());
            }
        });
        folder.files.keySet().retainAll(files);
        folder.folders.forEach((name, below) -> {
            if (!folders.contains(name)) {
                below.forEachFolder(gone -> {
                    gone.files.values().forEach(entry -> listener.file(entry.path()));
                    listener.folder(gone.path, false);
                });
            }
        });
        folder.folders.keySet().retainAll(folders);
    }
}
