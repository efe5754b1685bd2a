package io.codesandbox.sandbox.workspace;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What files on the host held when a session copied them, so that an export can tell which side changed one. */
public final class HostFingerprints {
    /** Enough to tell contents apart. A program that forges one only keeps its own change from being exported. */
    public record Fingerprint(long size, long checksums) {}

    private final Map<String, Fingerprint> bySource = new HashMap<>();
    private final int maxFiles;
    private long nameChars;

    HostFingerprints(int maxFiles) {
        this.maxFiles = maxFiles;
    }

    /** Forgetting a file would let an export overwrite the user's edits, so an import that finds no room is refused. */
    public void requireRoom() {
        if (isFull()) {
            throw new SandboxException(
                    ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                    "This session has imported as many different files as it can keep track of. Import into a new sandbox.");
        }
    }

    public void put(Path source, Fingerprint content) {
        if (bySource.put(source.toString(), content) == null) {
            nameChars += source.toString().length();
        }
    }

    public void putIfRoom(Path source, Fingerprint content) {
        if (!isFull() || find(source).isPresent()) {
            put(source, content);
        }
    }

    private boolean isFull() {
        return bySource.size() >= maxFiles || nameChars >= WorkspacePath.MAX_CHARS_PER_CALL;
    }

    public Optional<Fingerprint> find(Path source) {
        return Optional.ofNullable(bySource.get(source.toString()));
    }

    void copyTo(HostFingerprints other) {
        other.bySource.putAll(bySource);
        other.nameChars = nameChars;
    }
}
