package io.codesandbox.sandbox.sync;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.Tracking;
import io.codesandbox.support.Fingerprint;
import io.codesandbox.support.Sizes;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * For each file that a session has from the project, the state that both sides last agreed on. What either side has changed,
 * merges and conflicts all follow from it.
 */
public final class Baseline {
    private static final long PAGE = 4L * Sizes.KIB;

    /** {@code blob}: the git object that had this content, if one did. */
    private record Agreed(FileVersion version, @Nullable ObjectId blob) {}

    private final Map<WorkspacePath, Agreed> files = new HashMap<>();
    private final MergeBases texts;
    private long footprint;

    Baseline(MergeBases texts) {
        this.texts = texts;
    }

    public @Nullable FileVersion get(WorkspacePath path) {
        Agreed agreed = files.get(path);
        return agreed == null ? null : agreed.version();
    }

    public Set<WorkspacePath> paths() {
        return Collections.unmodifiableSet(files.keySet());
    }

    /** The bytes are kept for a merge, unless git has them. */
    public void agree(WorkspacePath path, HostFile.Content content, Optional<ObjectId> blob) {
        release(files.put(path, new Agreed(content.version(), blob.orElse(null))));
        footprint += footprintOf(content.version().size());
        if (blob.isEmpty()) {
            content.bytes().ifPresent(bytes -> texts.keep(content.version().content(), bytes));
        }
    }

    public void forget(WorkspacePath path) {
        release(files.remove(path));
    }

    private void release(@Nullable Agreed gone) {
        footprint -= gone == null ? 0 : footprintOf(gone.version().size());
    }

    /** The agreed bytes, if they can still be had. A checkout may have given git's text other line ends. */
    public Optional<byte[]> bytes(WorkspacePath path, Tracking tracking) {
        Agreed agreed = files.get(path);
        if (agreed == null) {
            return Optional.empty();
        }
        Fingerprint wanted = agreed.version().content();
        return texts.find(wanted)
                .or(() -> Optional.ofNullable(agreed.blob())
                        .flatMap(blob -> tracking.readBlob(path.value(), blob, Merge.MAX_BYTES))
                        .stream()
                        .flatMap(stored -> Stream.of(
                                stored,
                                new String(stored, ISO_8859_1)
                                        .replace("\n", "\r\n")
                                        .getBytes(ISO_8859_1)))
                        .filter(candidate -> Fingerprint.of(candidate).equals(wanted))
                        .findFirst());
    }

    /** What its files take of a workspace. */
    long footprint() {
        return footprint;
    }

    static long footprintOf(long size) {
        return (size + PAGE - 1) / PAGE * PAGE;
    }

    /** Copies it now, and leaves the slower part of the work to whoever asks the supplier. */
    Supplier<SortedMap<String, LinkState.Agreed>> state() {
        Map<WorkspacePath, Agreed> copy = new HashMap<>(files);
        return () -> {
            SortedMap<String, LinkState.Agreed> state = new TreeMap<>();
            copy.forEach((path, agreed) -> state.put(
                    path.value(),
                    new LinkState.Agreed(
                            agreed.version(),
                            agreed.blob() == null ? null : agreed.blob().name())));
            return state;
        };
    }

    void restore(Map<String, LinkState.Agreed> state) {
        state.forEach((path, agreed) -> agree(
                LinkState.path(path),
                new HostFile.Content(agreed.version(), Optional.empty()),
                Optional.ofNullable(agreed.blob()).map(ObjectId::fromString)));
    }

    void copyTo(Baseline other) {
        other.files.putAll(files);
        other.footprint = footprint;
    }
}
