package io.codesandbox.environment;

import io.codesandbox.engine.ImageSteps;
import io.codesandbox.model.PreparedImage;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFolder;
import io.codesandbox.project.git.Repositories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Looks on a local engine for the image of the project's folder, of one above it, or of either in git's main work tree. */
final class LocalEnvironment implements ProjectEnvironment {
    private static final String ASK = " Ask the user to run `code-sandbox-mcp prepare`";
    private static final int MAX_LEVELS_OUTSIDE_GIT = 3;
    private static final int MAX_NAMED = 5;
    /** A file that was written this recently can be written again without its time changing. */
    private static final Duration RACY = Duration.ofSeconds(3);

    /** {@code folder}: the project's, or one above it. {@code image}: that folder's, or its twin's in the main work tree. */
    private record Candidate(Path folder, String image) {}

    private record Seen(List<Object> stamp, String digest) {}

    private final ImageSteps images;
    private final Folder project;
    private final Map<Path, Seen> seen = new HashMap<>();
    private final Map<Path, List<Candidate>> candidates = new HashMap<>();

    LocalEnvironment(ImageSteps images, Folder project) {
        this.images = images;
        this.project = project;
    }

    @Override
    public synchronized State current() {
        try {
            Path real = project.path().toRealPath();
            for (Candidate candidate : candidates.computeIfAbsent(real, LocalEnvironment::candidatesFor)) {
                Optional<ImageSteps.Image> image = images.find(candidate.image());
                if (image.isPresent()) {
                    return state(
                            image.get(),
                            candidate.folder(),
                            HostFolder.slashed(candidate.folder().relativize(real)));
                }
            }
            return State.UNPREPARED;
        } catch (IOException e) {
            throw HostFolder.failure("The project could not be read", e);
        }
    }

    private static List<Candidate> candidatesFor(Path project) {
        List<Path> upwards =
                Stream.iterate(project, Objects::nonNull, Path::getParent).toList();
        Optional<Path> top = upwards.stream()
                .filter(folder -> Files.exists(folder.resolve(".git")))
                .findFirst();
        List<Path> folders = upwards.stream()
                .limit(top.map(upwards::indexOf).orElse(MAX_LEVELS_OUTSIDE_GIT) + 1L)
                .toList();
        List<Candidate> all = new ArrayList<>();
        folders.forEach(folder -> all.add(new Candidate(folder, ProjectImages.nameOf(folder))));
        top.flatMap(Repositories::mainWorkTreeOf)
                .ifPresent(main -> folders.forEach(folder -> all.add(new Candidate(
                        folder,
                        ProjectImages.nameOf(main.resolve(top.orElseThrow().relativize(folder)))))));
        return all;
    }

    private State state(ImageSteps.Image image, Path folder, String subfolder) {
        String ask = ASK + (subfolder.isEmpty() ? "." : " in the folder above this one that they prepared.");
        if (!image.current()) {
            return new State(
                    Optional.empty(),
                    Optional.of("The project's packages are missing, as its image is of another version of this server."
                            + ask));
        }
        Map<String, String> variables = new TreeMap<>(ProjectImages.VARIABLES);
        if (!subfolder.isEmpty()) {
            variables.put("SANDBOX_SUBFOLDER", subfolder);
        }
        List<String> changed =
                Manifests.fromLabel(image.labels().getOrDefault(ProjectImages.MANIFESTS, "{}"))
                        .digests()
                        .entrySet()
                        .stream()
                        .filter(manifest -> !manifest.getValue().equals(digest(folder.resolve(manifest.getKey()))))
                        .map(manifest -> WorkspacePath.printable(manifest.getKey()))
                        .limit(MAX_NAMED)
                        .toList();
        return new State(
                Optional.of(new PreparedImage(image.id(), variables)),
                changed.isEmpty()
                        ? Optional.empty()
                        : Optional.of("The installed packages may be outdated: " + String.join(", ", changed)
                                + " changed after they were installed." + ask));
    }

    private String digest(Path file) {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            List<Object> stamp = List.of(now.lastModifiedTime(), now.size(), String.valueOf(now.fileKey()));
            Seen last = seen.get(file);
            if (last != null && last.stamp().equals(stamp)) {
                return last.digest();
            }
            String digest = Manifests.digest(file);
            if (now.lastModifiedTime().toInstant().plus(RACY).isBefore(Instant.now())) {
                seen.put(file, new Seen(stamp, digest));
            }
            return digest;
        } catch (IOException absent) {
            return "";
        }
    }
}
