package io.codesandbox.sandbox.transfer;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.support.Sizes;
import java.util.LinkedHashMap;
import java.util.Map;

/** The files that one import or export copies, with their sizes. It never grows past what a workspace holds. */
final class TransferSelection {
    /** For an entry with the longest path, in the listing, the plan and the result. */
    private static final long HEAP_BYTES_PER_ENTRY = 3L * Sizes.KIB;

    private static final int USUAL_ENTRIES = 5000;

    private final Workspace workspace;
    private final CallContext call;
    private final Map<WorkspacePath, Long> files = new LinkedHashMap<>();
    private int room;
    private long bytes;
    private long visited;
    private long nameChars;

    /** Waits for the memory that a usual selection takes. */
    TransferSelection(Workspace workspace, CallContext call) {
        this.workspace = workspace;
        this.call = call;
        this.room = Math.min(USUAL_ENTRIES, workspace.maxEntries());
        call.reserveMemory(HEAP_BYTES_PER_ENTRY * room);
    }

    /** How many entries memory is reserved for. */
    int room() {
        return room;
    }

    /** Waits for the memory of the largest selection, and returns false if it has that already. */
    boolean grow() {
        if (room == workspace.maxEntries()) {
            return false;
        }
        room = workspace.maxEntries();
        call.releaseMemory(); // two calls that waited while each held some would block each other
        call.reserveMemory(HEAP_BYTES_PER_ENTRY * room);
        return true;
    }

    /** Counts an entry that was looked at, folders too, which bounds a walk. */
    void visit() {
        if (++visited > room && !grow()) {
            throw tooManyEntries();
        }
    }

    /** A file that two of the paths name is copied once. */
    void add(WorkspacePath path, long size) {
        if (files.putIfAbsent(path, size) == null) {
            count(path, size);
        }
    }

    /** For a caller that keeps the files itself. */
    void count(WorkspacePath path, long size) {
        if (size > workspace.capacity() - bytes) {
            throw tooMuch(Sizes.words(workspace.capacity())).over("workspace-size", Sizes.words(workspace.capacity()));
        }
        bytes += size;
        nameChars += path.value().length();
        if (nameChars > WorkspacePath.MAX_CHARS_PER_CALL) {
            throw tooManyNames();
        }
    }

    /** For a file that was counted, and is not copied after all. */
    void takeBack(long size) {
        bytes -= size;
    }

    long bytes() {
        return bytes;
    }

    long size(WorkspacePath path) {
        return requireNonNull(files.get(path));
    }

    Map<WorkspacePath, Long> files() {
        return files;
    }

    SandboxException tooManyEntries() {
        return tooMuch(workspace.maxEntries() + " files and folders")
                .over("max-workspace-entries", workspace.maxEntries());
    }

    static SandboxException tooManyNames() {
        return tooMuch(Sizes.words(WorkspacePath.MAX_CHARS_PER_CALL) + " of file names");
    }

    private static SandboxException tooMuch(String limit) {
        return new SandboxException(
                ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                "paths names more than " + limit + ", so nothing was copied. Name less, or in an import exclude more.");
    }
}
