package io.codesandbox.project;

import static io.codesandbox.model.WorkspacePath.nameOf;
import static io.codesandbox.model.WorkspacePath.parentOf;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.git.GitSettings;
import io.codesandbox.project.git.HostRepository;
import io.codesandbox.project.git.Repositories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * Which paths belong to the project: what git tracks or does not ignore, and outside git all but the usual build and
 * environment folders. A folder with a .git of its own starts afresh. Paths are relative to the import folder.
 */
public final class Tracking {
    public static final String IGNORE_FILE = ".gitignore";

    private static final PatternList USUAL_OUTPUT = PatternList.ofLines(
            String.join(
                    "\n",
                    "node_modules/ .venv/ venv/ __pycache__/ *.egg-info/ .tox/ .nox/ .mypy_cache/ .pytest_cache/ .ruff_cache/ .hypothesis/ .ipynb_checkpoints/ .cache/ .npm/ .gradle/ .next/ target/ build/ dist/ .hg/ .svn/"
                            .split(" ", -1)),
            "the built-in list");

    /** The patterns of one file. {@code start}: how much of a path in the repository names that file's folder. */
    private record Layer(int start, PatternList patterns) {}

    /**
     * What holds in a folder.
     *
     * @param repository null outside git, or if it cannot be read
     * @param prefix the folder's path in the repository, with a slash at its end
     * @param layers the nearest first
     */
    private record Scope(
            boolean inGit, @Nullable HostRepository repository, String prefix, List<Layer> layers, boolean ignored) {}

    private final Path root;
    private final Repositories repositories;
    private final Function<String, Optional<String>> otherRules;
    private final Map<String, Scope> scopes = new HashMap<>();
    private final List<Path> rulesAbove = new ArrayList<>();

    /** {@code otherRules}: the text to take in place of the .gitignore that has this path, if there is one. */
    public Tracking(ProjectView project, Function<String, Optional<String>> otherRules) {
        this.root = project.folder().root();
        this.repositories = project.repositories();
        this.otherRules = otherRules;
    }

    public Tracking(ProjectView project) {
        this(project, path -> Optional.empty());
    }

    /** An ignored folder that holds a tracked file does belong. */
    public boolean belongs(String path, boolean isFolder) {
        if (path.isEmpty()) {
            return true;
        }
        Scope around = scope(parentOf(path));
        String inRepository = around.prefix() + nameOf(path);
        HostRepository repository = around.repository();
        if (repository != null && repository.tracks(inRepository)) {
            return true;
        }
        return !ignores(around, inRepository, isFolder)
                || (isFolder
                        && repository != null
                        && repository.trackedBelow(inRepository).findAny().isPresent());
    }

    public boolean isTracked(String file) {
        Scope around = scope(parentOf(file));
        return around.repository() != null && around.repository().tracks(around.prefix() + nameOf(file));
    }

    /** Whether only tracked files belong in this folder. */
    public boolean ignoresAllIn(String folder) {
        return scope(folder).ignored();
    }

    /** The repository that a folder's entries are in, with the folder's path there. */
    public Optional<Repositories.Place> repositoryOf(String folder) {
        Scope scope = scope(folder);
        return Optional.ofNullable(scope.repository())
                .map(repository ->
                        new Repositories.Place(repository, scope.prefix().replaceFirst("/$", "")));
    }

    /** The git object that holds a file's content, if the index says that the file is as it was when that was added. */
    public Optional<ObjectId> cleanBlob(String path, HostFile file) {
        Scope around = scope(parentOf(path));
        return around.repository() == null
                ? Optional.empty()
                : around.repository().cleanBlob(around.prefix() + nameOf(path), file.size(), file.modified());
    }

    public Optional<byte[]> readBlob(String path, ObjectId id, int mostBytes) {
        return Optional.ofNullable(scope(parentOf(path)).repository())
                .flatMap(repository -> repository.read(id, mostBytes));
    }

    /** The .gitignore files above the import folder that were looked for. */
    public List<Path> rulesAbove() {
        return rulesAbove;
    }

    private static boolean ignores(Scope around, String inRepository, boolean isFolder) {
        if (around.ignored()) {
            return true;
        }
        for (Layer layer : around.layers()) {
            PatternList.Verdict verdict = layer.patterns().verdict(inRepository.substring(layer.start()), isFolder);
            if (verdict != PatternList.Verdict.UNMENTIONED) {
                return verdict == PatternList.Verdict.LISTED;
            }
        }
        return false;
    }

    private Scope scope(String folder) {
        Scope known = scopes.get(folder);
        if (known == null) {
            Scope bare = scopeWithoutOwnRules(folder);
            String file = folder.isEmpty() ? IGNORE_FILE : folder + "/" + IGNORE_FILE;
            known = bare.inGit() && !bare.ignored()
                    ? withRules(
                            bare,
                            otherRules.apply(file).orElseGet(() -> rulesIn(root.resolve(file))),
                            WorkspacePath.printable(file))
                    : bare;
            scopes.put(folder, known);
        }
        return known;
    }

    private Scope scopeWithoutOwnRules(String folder) {
        boolean hasGit = Files.exists(root.resolve(folder).resolve(".git"), LinkOption.NOFOLLOW_LINKS);
        if (hasGit && belongs(folder, true)) {
            return topOf(root.resolve(folder));
        }
        return folder.isEmpty() ? enclosingScope() : below(scope(parentOf(folder)), nameOf(folder));
    }

    private Scope topOf(Path workTree) {
        try {
            HostRepository repository = repositories.at(workTree);
            return withRules(
                    new Scope(true, repository, "", List.of(), false),
                    repository.settings().ignoreRules(),
                    "the user's git excludes");
        } catch (IOException unreadable) {
            return new Scope(true, null, "", List.of(), false);
        }
    }

    /** A repository above counts only if it tracks something here. One of dot-files in the home folder does not. */
    private Scope enclosingScope() {
        Optional<Repositories.Place> place = repositories
                .around(root)
                .filter(found ->
                        found.repository().trackedBelow(found.path()).findAny().isPresent());
        if (place.isEmpty()) {
            return new Scope(false, null, "", List.of(new Layer(0, USUAL_OUTPUT)), false);
        }
        Path folder = place.get().repository().workTree();
        Scope scope = topOf(folder);
        for (String name : place.get().path().split("/", -1)) {
            rulesAbove.add(folder.resolve(IGNORE_FILE));
            scope = below(
                    withRules(scope, rulesIn(folder.resolve(IGNORE_FILE)), "a .gitignore above the project"), name);
            folder = folder.resolve(name);
        }
        return scope;
    }

    private static Scope below(Scope around, String name) {
        String path = around.prefix() + name;
        return new Scope(around.inGit(), around.repository(), path + "/", around.layers(), ignores(around, path, true));
    }

    private static Scope withRules(Scope scope, String rules, String source) {
        if (rules.isBlank()) {
            return scope;
        }
        List<Layer> layers = new ArrayList<>(scope.layers());
        layers.add(0, new Layer(scope.prefix().length(), PatternList.ofLines(rules, source)));
        return new Scope(scope.inGit(), scope.repository(), scope.prefix(), layers, scope.ignored());
    }

    /** As in git, a .gitignore that is a link or cannot be read says nothing. */
    private static String rulesIn(Path file) {
        try {
            return !file.toFile().exists() || Files.isSymbolicLink(file) ? "" : GitSettings.rulesIn(file);
        } catch (IOException e) {
            return "";
        }
    }
}
