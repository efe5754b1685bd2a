package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.PatternList;
import io.codesandbox.project.ProjectView;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds where the bulk of an import lies, so that its refusal can say what to exclude. */
final class LargestFolders {
    private static final int MAX_VISITED = 500_000;
    private static final int MAX_NAMED = 5;
    /** A folder that has this share of its parent is named in the parent's place. */
    private static final double NEARLY_ALL = 0.8;

    /** A file or folder, with all that is in it. */
    private record Bulk(String path, long bytes, long entries) {
        /** An entry costs about a page of memory. */
        long weight() {
            return bytes + entries * 4 * Sizes.KIB;
        }

        String words() {
            return WorkspacePath.printable(path) + " (" + Sizes.onDisk(bytes)
                    + (entries > 1 ? ", " + entries + " entries)" : ")");
        }
    }

    /** {@code core}: the deepest entry that holds nearly all of it. */
    private record Measured(Bulk whole, Bulk core, List<Bulk> largestParts) {}

    private final ProjectView project;
    private final PatternList exclude;
    private final CallContext call;
    private int visited;

    private LargestFolders(ProjectView project, PatternList exclude, CallContext call) {
        this.project = project;
        this.exclude = exclude;
        this.call = call;
    }

    static SandboxException namedIn(
            SandboxException refusal, ProjectView project, Import.Request request, CallContext call)
            throws IOException {
        LargestFolders survey = new LargestFolders(project, request.exclude(), call);
        List<Bulk> parts = new ArrayList<>();
        for (WorkspacePath path : request.paths()) {
            try {
                Optional<BasicFileAttributes> found = project.folder().look(path);
                if (found.isPresent() && survey.counts(path, found.get())) {
                    Measured measured = survey.measure(path, found.get());
                    parts.addAll(
                            measured.largestParts().isEmpty() ? List.of(measured.whole()) : measured.largestParts());
                }
            } catch (SandboxException notCopied) {
                call.throwIfCancelled();
            }
        }
        String names = largest(parts).stream().map(Bulk::words).collect(Collectors.joining(", "));
        return names.isEmpty() ? refusal : refusal.saying("The largest: " + names + ".");
    }

    private boolean counts(WorkspacePath path, BasicFileAttributes attributes) {
        return ++visited <= MAX_VISITED
                && !path.components().contains(".git")
                && !exclude.lists(path.value(), attributes.isDirectory())
                && project.visibility()
                        .whyWithheld(path.value(), attributes.isDirectory())
                        .isEmpty();
    }

    private Measured measure(WorkspacePath path, BasicFileAttributes attributes) throws IOException {
        if (!attributes.isDirectory() || attributes.isOther()) {
            Bulk file = new Bulk(path.value(), attributes.size(), 1);
            return new Measured(file, file, List.of());
        }
        call.throwIfCancelled();
        List<Measured> children = new ArrayList<>();
        try {
            project.folder().readFolder(path, (child, file, found) -> {
                if (counts(child, found)) {
                    children.add(measure(child, found));
                }
            });
        } catch (SandboxException | NoSuchFileException unreadable) {
            call.throwIfCancelled();
        }
        Bulk whole = new Bulk(
                path.value() + "/",
                children.stream().mapToLong(child -> child.whole().bytes()).sum(),
                1
                        + children.stream()
                                .mapToLong(child -> child.whole().entries())
                                .sum());
        List<Bulk> parts = largest(children.stream().map(Measured::core).toList());
        boolean inOnePart = !parts.isEmpty() && parts.get(0).weight() >= NEARLY_ALL * whole.weight();
        return new Measured(whole, inOnePart ? parts.get(0) : whole, parts);
    }

    private static List<Bulk> largest(List<Bulk> all) {
        return all.stream()
                .sorted(Comparator.comparingLong(Bulk::weight).reversed())
                .limit(MAX_NAMED)
                .toList();
    }
}
