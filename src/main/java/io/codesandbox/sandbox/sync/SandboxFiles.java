package io.codesandbox.sandbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.apply.Change.Side;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.supervisor.WorkspaceFiles.Description;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;
import io.codesandbox.support.Fingerprint;
import io.codesandbox.support.Fingerprinter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Finds what a sandbox has at given paths, from the bytes themselves and never from its git. */
public final class SandboxFiles {
    /**
     * What is at a path.
     *
     * @param version null unless it is a file or a link
     */
    public record Found(Kind kind, @Nullable FileVersion version, String linkTarget) {
        /** A special file, a file with several hard links, or one that a job is writing. */
        public boolean isUnknown() {
            return version == null && (kind == Kind.OTHER || kind == Kind.CHANGING || kind == Kind.FILE);
        }

        public boolean is(@Nullable FileVersion other) {
            return !isUnknown() && Objects.equals(version, other);
        }
    }

    private final Workspace workspace;
    private final CallContext call;

    public SandboxFiles(Workspace workspace, CallContext call) {
        this.workspace = workspace;
        this.call = call;
    }

    /** {@code worthReading}: whether a file of that size could equal one that it is compared with. Others get no checksum. */
    public Map<WorkspacePath, Found> look(List<WorkspacePath> paths, BiPredicate<WorkspacePath, Long> worthReading) {
        Map<WorkspacePath, Found> found = new HashMap<>();
        List<WorkspacePath> toRead = new ArrayList<>();
        Iterator<Description> descriptions = workspace.files().describe(paths).iterator();
        for (WorkspacePath path : paths) {
            Description entry = descriptions.next();
            FileVersion version = null;
            if (entry.kind() == Kind.FILE) {
                version = new FileVersion(
                        entry.executable() ? FileVersion.Type.EXECUTABLE : FileVersion.Type.FILE,
                        new Fingerprint(entry.size(), 0));
                if (entry.size() > 0 && worthReading.test(path, entry.size())) {
                    toRead.add(path);
                }
            } else if (!entry.linkTarget().isEmpty()) {
                version =
                        FileVersion.of(FileVersion.Type.LINK, entry.linkTarget().getBytes(UTF_8));
            }
            found.put(path, new Found(entry.kind(), version, entry.linkTarget()));
        }
        fetch(toRead, 0, workspace.capacity(), (path, content) -> {
            FileVersion.Type type =
                    requireNonNull(requireNonNull(found.get(path)).version()).type();
            found.put(
                    path,
                    new Found(
                            Kind.FILE,
                            content.map(read -> new FileVersion(type, read.result()))
                                    .orElse(null),
                            ""));
        });
        return found;
    }

    /** The bytes of files and links that were found. One that a job disturbs, or that takes the total past the limit, is missing. */
    public Map<WorkspacePath, Side> read(Map<WorkspacePath, Found> entries, long mostBytes) {
        Map<WorkspacePath, Side> sides = new HashMap<>();
        List<WorkspacePath> files = new ArrayList<>();
        entries.forEach((path, found) -> {
            if (found.kind() == Kind.FILE) {
                files.add(path);
            } else {
                sides.put(
                        path, new Side(FileVersion.Type.LINK, found.linkTarget().getBytes(UTF_8)));
            }
        });
        fetch(
                files,
                mostBytes,
                mostBytes,
                (path, content) -> content.flatMap(Fingerprinter::kept)
                        .ifPresent(bytes -> sides.put(
                                path,
                                new Side(
                                        requireNonNull(requireNonNull(entries.get(path))
                                                        .version())
                                                .type(),
                                        bytes))));
        return sides;
    }

    private void fetch(
            List<WorkspacePath> files,
            long mostKept,
            long mostBytes,
            BiConsumer<WorkspacePath, Optional<Fingerprinter>> arrived) {
        workspace.files().fetch(files, mostBytes, new WorkspaceFiles.Receiver() {
            private Fingerprinter content = new Fingerprinter(mostKept);

            @Override
            public void bytes(WorkspacePath file, ByteBuffer piece) {
                call.throwIfCancelled();
                content.add(piece);
            }

            @Override
            public void end(WorkspacePath file, boolean whole) {
                arrived.accept(file, Optional.of(content).filter(read -> whole));
                content = new Fingerprinter(mostKept);
            }
        });
    }
}
