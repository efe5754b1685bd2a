package io.codesandbox.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.model.PathRules;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.supervisor.WorkspaceFiles;
import io.codesandbox.support.Utf8;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A workspace in memory. */
public final class FakeWorkspaceFiles implements WorkspaceFiles {
    public final Map<String, byte[]> contents = new ConcurrentHashMap<>();
    public final Map<String, Instant> times = new ConcurrentHashMap<>();
    public final Map<Upload, byte[]> staged = new ConcurrentHashMap<>();
    public final Set<String> everStaged = ConcurrentHashMap.newKeySet();
    final Set<String> links = ConcurrentHashMap.newKeySet();
    volatile boolean full;
    volatile RuntimeException transferFailure;
    volatile RuntimeException commitFailure;
    private volatile Map<String, byte[]> marked = Map.of();
    private final BooleanSupplier closed;

    FakeWorkspaceFiles(BooleanSupplier closed) {
        this.closed = closed;
    }

    @Override
    public List<Status> stat(List<WorkspacePath> paths) {
        if (closed.getAsBoolean()) {
            throw FakeSupervisor.fault(SupervisorException.Fault.GONE);
        }
        return paths.stream().map(this::status).toList();
    }

    @Override
    public List<Description> describe(List<WorkspacePath> paths) {
        return stat(paths).stream()
                .map(status -> new Description(status.kind(), status.size(), false, ""))
                .toList();
    }

    /** It has none. */
    @Override
    public void removeEmptyFolders(List<WorkspacePath> paths) {}

    private Status status(WorkspacePath path) {
        int existing = 0;
        for (String step : path.lineage()) {
            boolean last = step.equals(path.value());
            if (contents.containsKey(step)) {
                return new Status(last ? Kind.FILE : Kind.BELOW_FILE, contents.get(step).length, existing + 1);
            }
            if (links.contains(step)) {
                return new Status(last ? Kind.OTHER : Kind.BELOW_OTHER, 0, existing + 1);
            }
            if (!step.isEmpty() && !folders().contains(step)) {
                return new Status(Kind.MISSING, 0, existing);
            }
            existing++;
        }
        return new Status(Kind.DIRECTORY, 0, existing);
    }

    private Set<String> folders() {
        return contents.keySet().stream()
                .flatMap(file -> PathRules.ANY_SPELLING.file(file, "path").lineage().stream()
                        .filter(step -> !step.equals(file)))
                .collect(Collectors.toSet());
    }

    @Override
    public Listing list(WorkspacePath folder, int depth, int limit, List<String> folded) {
        List<Entry> entries = new ArrayList<>();
        links.forEach(link -> entries.add(new Entry(link, Kind.OTHER, 0)));
        contents.forEach((file, bytes) -> entries.add(new Entry(file, Kind.FILE, bytes.length)));
        folders().forEach(name -> entries.add(new Entry(name, Kind.DIRECTORY, 0)));
        String prefix = folder.below("");
        List<Entry> below = entries.stream()
                .filter(entry -> entry.path().startsWith(prefix))
                .map(entry -> new Entry(entry.path().substring(prefix.length()), entry.kind(), entry.size()))
                .toList();
        return new Listing(below.subList(0, Math.min(limit, below.size())), below.size() > limit);
    }

    @Override
    public Found read(WorkspacePath file, long offset, long limit, Consumer<ByteBuffer> sink) {
        Status status = stat(List.of(file)).get(0);
        if (status.kind() == Kind.FILE && offset < status.size()) {
            sink.accept(ByteBuffer.wrap(
                    contents.get(file.value()), (int) offset, (int) Math.min(limit, status.size() - offset)));
        }
        return new Found(status.kind(), status.size());
    }

    @Override
    public LinePlace findLine(WorkspacePath file, long lines) {
        throw new UnsupportedOperationException("needs a real supervisor");
    }

    @Override
    public void fetch(List<WorkspacePath> files, long mostBytes, Receiver receiver) {
        for (WorkspacePath file : files) {
            receiver.end(
                    file,
                    read(file, 0, mostBytes, bytes -> receiver.bytes(file, bytes))
                                    .kind()
                            == Kind.FILE);
        }
    }

    @Override
    public void stage(List<Upload> uploads) {
        if (transferFailure != null) {
            throw transferFailure;
        }
        for (Upload upload : uploads) {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            upload.content().writeTo(buffer -> content.writeBytes(take(buffer)));
            staged.put(upload, content.toByteArray());
            everStaged.add(upload.path().value());
        }
    }

    @Override
    public Outcome commit(boolean keep) {
        if (commitFailure != null) {
            throw commitFailure;
        }
        if (keep && !full) {
            staged.forEach(this::place);
        }
        staged.clear();
        return full ? Outcome.NO_ROOM : Outcome.DONE;
    }

    private void place(Upload upload, byte[] content) {
        if (upload.what() == Staged.LINK) {
            links.add(upload.path().value());
        } else if (upload.what() != Staged.FOLDER) {
            contents.put(upload.path().value(), content);
            times.put(upload.path().value(), requireNonNullElse(upload.modified(), Instant.now()));
        }
    }

    private static byte[] take(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    @Override
    public List<Kind> delete(List<WorkspacePath> paths) {
        List<Kind> found = stat(paths).stream().map(Status::kind).toList();
        for (WorkspacePath path : paths) {
            contents.remove(path.value());
            links.remove(path.value());
        }
        return found;
    }

    @Override
    public Census scan() {
        return new Census(contents.size() + folders().size() + links.size(), links.size());
    }

    @Override
    public int mostEntries() {
        return Integer.MAX_VALUE;
    }

    @Override
    public void mark() {
        marked = Map.copyOf(contents);
    }

    @Override
    public List<String> changes(int limit, List<String> folded) {
        return contents.keySet().stream()
                .filter(path -> !Arrays.equals(contents.get(path), marked.get(path)))
                .sorted()
                .limit(limit)
                .toList();
    }

    /** Each part is a file's path, a NUL and its bytes. */
    @Override
    public boolean pack(Consumer<ByteBuffer> sink) {
        stat(List.of());
        contents.forEach((path, bytes) -> sink.accept(ByteBuffer.allocate(Utf8.size(path) + 1 + bytes.length)
                .put((path + "\0").getBytes(UTF_8))
                .put(bytes)
                .flip()));
        return true;
    }

    @Override
    public boolean packNew(Collection<Long> knownDigests, boolean pausePrograms, Consumer<ByteBuffer> sink) {
        throw new UnsupportedOperationException("Saving is tested against a real supervisor");
    }

    @Override
    public void unpack(ByteBuffer part) {
        if (transferFailure != null) {
            throw transferFailure;
        }
        byte[] bytes = take(part);
        String path = new String(bytes, UTF_8).split("\0", 2)[0];
        contents.put(path, Arrays.copyOfRange(bytes, Utf8.size(path) + 1, bytes.length));
    }

    @Override
    public Outcome finishUnpacking() {
        return full ? Outcome.NO_ROOM : Outcome.DONE;
    }
}
