package io.codesandbox.sandbox;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.supervisor.WorkspaceFiles;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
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
    final Set<String> links = ConcurrentHashMap.newKeySet();
    volatile boolean full;
    volatile RuntimeException transferFailure;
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

    private Status status(WorkspacePath path) {
        Set<String> folders = folders();
        int existing = 0;
        for (String step : path.lineage()) {
            boolean last = step.equals(path.value());
            if (contents.containsKey(step)) {
                return new Status(last ? Kind.FILE : Kind.BELOW_FILE, contents.get(step).length, existing + 1);
            }
            if (links.contains(step)) {
                return new Status(last ? Kind.OTHER : Kind.BELOW_OTHER, 0, existing + 1);
            }
            if (!step.isEmpty() && !folders.contains(step)) {
                return new Status(Kind.MISSING, 0, existing);
            }
            existing++;
        }
        return new Status(Kind.DIRECTORY, 0, existing);
    }

    private Set<String> folders() {
        return contents.keySet().stream()
                .flatMap(file ->
                        WorkspacePath.of(file, "path").lineage().stream().filter(step -> !step.equals(file)))
                .collect(Collectors.toSet());
    }

    /** Lists the whole workspace, whichever folder is asked for. */
    @Override
    public Listing list(WorkspacePath folder, int depth, int limit) {
        List<Entry> entries = new ArrayList<>();
        links.forEach(link -> entries.add(new Entry(link, Kind.OTHER, 0)));
        contents.forEach((file, bytes) -> entries.add(new Entry(file, Kind.FILE, bytes.length)));
        folders().forEach(name -> entries.add(new Entry(name, Kind.DIRECTORY, 0)));
        return new Listing(entries, false);
    }

    @Override
    public void read(WorkspacePath file, long offset, long length, Consumer<ByteBuffer> sink) {
        sink.accept(ByteBuffer.wrap(contents.get(file.value()), (int) offset, (int) length));
    }

    @Override
    public boolean write(List<Upload> uploads) {
        if (transferFailure != null) {
            throw transferFailure;
        }
        if (full) {
            return false;
        }
        for (Upload upload : uploads) {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            upload.content().writeTo(buffer -> {
                byte[] bytes = new byte[buffer.remaining()];
                buffer.get(bytes);
                content.writeBytes(bytes);
            });
            contents.put(upload.path().value(), content.toByteArray());
        }
        return true;
    }

    @Override
    public void delete(List<WorkspacePath> paths) {
        for (WorkspacePath path : paths) {
            contents.remove(path.value());
            links.remove(path.value());
        }
    }

    @Override
    public Census scan() {
        return new Census(contents.size() + folders().size() + links.size(), links.size());
    }
}
