package io.codesandbox.project.apply;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.FileVersion;
import org.jspecify.annotations.Nullable;

/**
 * One path's change, from what the host has to what it is to have.
 *
 * @param path as the host spells it
 * @param before null if it is added
 * @param after null if it is deleted
 */
public record Change(
        WorkspacePath path, @Nullable Side before, @Nullable Side after) {
    /** A file, or a link with its target as the bytes. */
    public static final class Side {
        private final FileVersion version;
        private final byte[] bytes;

        public Side(FileVersion.Type type, byte[] bytes) {
            this.version = FileVersion.of(type, bytes);
            this.bytes = bytes;
        }

        public FileVersion version() {
            return version;
        }

        public byte[] bytes() {
            return bytes;
        }
    }
}
