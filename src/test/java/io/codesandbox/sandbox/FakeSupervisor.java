package io.codesandbox.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.Confinement;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.support.Utf8;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A workspace in memory, whose programs do what a {@link Script} says. */
public final class FakeSupervisor implements Supervisor {
    /** Stands in for a program. */
    public interface Script {
        Exit play(FakeSupervisor sandbox, Output output, CallContext call);
    }

    public final Map<String, byte[]> files = new ConcurrentHashMap<>();
    final Set<String> links = ConcurrentHashMap.newKeySet();
    public final List<Program> programs = new CopyOnWriteArrayList<>();
    final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    public volatile Confinement confinement =
            new Confinement(1, 0, 1, 1, EnumSet.complementOf(EnumSet.of(Confinement.Safeguard.GVISOR)));
    volatile boolean full;
    volatile boolean silent;
    volatile Duration lifetime;
    volatile RuntimeException transferFailure;
    private final Supplier<Script> script;

    FakeSupervisor(Supplier<Script> script) {
        this.script = script;
    }

    public static Script prints(String text, Ending ending, int code) {
        return (sandbox, output, call) ->
                new Exit(ending, code, true, Supervisor.Interpreter.NONE, 1, print(output, text), 0);
    }

    static int print(Output output, String text) {
        output.stdout(ByteBuffer.wrap(text.getBytes(UTF_8)));
        return Utf8.size(text);
    }

    static SupervisorException fault(SupervisorException.Fault fault) {
        return new SupervisorException(fault, "scripted", null);
    }

    @Override
    public Confinement confinement() {
        return confinement;
    }

    @Override
    public List<Status> stat(List<WorkspacePath> paths) {
        if (closed.isDone()) {
            throw fault(SupervisorException.Fault.GONE);
        }
        return paths.stream().map(this::status).toList();
    }

    @Override
    public void shortenLifetime(Duration remaining) {
        if (silent) {
            throw fault(SupervisorException.Fault.SILENT);
        }
        stat(List.of());
        lifetime = remaining;
    }

    private Status status(WorkspacePath path) {
        Set<String> folders = folders();
        int existing = 0;
        for (String step : path.lineage()) {
            boolean last = step.equals(path.value());
            if (files.containsKey(step)) {
                return new Status(last ? Kind.FILE : Kind.BELOW_FILE, files.get(step).length, existing + 1);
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
        return files.keySet().stream()
                .flatMap(file ->
                        WorkspacePath.of(file, "path").lineage().stream().filter(step -> !step.equals(file)))
                .collect(Collectors.toSet());
    }

    /** Lists the whole workspace, whichever folder is asked for. */
    @Override
    public Listing list(WorkspacePath folder, int depth, int limit) {
        List<Entry> entries = new ArrayList<>();
        links.forEach(link -> entries.add(new Entry(link, Kind.OTHER, 0)));
        files.forEach((file, bytes) -> entries.add(new Entry(file, Kind.FILE, bytes.length)));
        folders().forEach(name -> entries.add(new Entry(name, Kind.DIRECTORY, 0)));
        return new Listing(entries, false);
    }

    @Override
    public void read(WorkspacePath file, long offset, long length, Consumer<ByteBuffer> sink) {
        sink.accept(ByteBuffer.wrap(files.get(file.value()), (int) offset, (int) length));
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
            files.put(upload.path().value(), content.toByteArray());
        }
        return true;
    }

    @Override
    public void delete(List<WorkspacePath> paths) {
        for (WorkspacePath path : paths) {
            files.remove(path.value());
            links.remove(path.value());
        }
    }

    @Override
    public Census scan() {
        return new Census(files.size() + folders().size() + links.size(), links.size());
    }

    @Override
    public Exit run(Program program, Output output, CallContext call) {
        programs.add(program);
        return script.get().play(this, output, call);
    }

    @Override
    public void close() {
        closed.complete(true);
    }
}
