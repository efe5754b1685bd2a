package io.codesandbox.engine;

import io.codesandbox.model.Additions;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** This product's images on a local engine, and no others. Failures are {@link SandboxException}s. */
public interface ImageStore {

    /** What an image is to this server. */
    enum Standing {
        CURRENT,
        /** Of a later release, or of a package list other than this user's. */
        OTHER,
        OUTDATED,
        /** A project's, whose folder is gone. */
        ORPHANED,
        /** Made from a custom image, or a toolchain that no project has. It is made again when it is next needed. */
        DERIVED,
        /** A build's stage, or an image that has lost its name to a newer one. */
        LEFTOVER;

        public boolean isDispensable() {
            return this != CURRENT && this != OTHER;
        }

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One of our images.
     *
     * @param name a tag of ours, or else the start of the ID
     * @param bytes with the layers that it shares with other images
     * @param folder the project that it was prepared for; null for any other image
     */
    record Stored(
            String name,
            long bytes,
            Standing standing,
            @Nullable String folder) {
        public Stored(String name, long bytes, Standing standing) {
            this(name, bytes, standing, null);
        }
    }

    /** {@code listed}: the user's added packages. */
    List<Stored> list(Additions listed);

    /** Returns false if the engine keeps it, as it does while a container uses it. A tag of the user's keeps its image. */
    boolean remove(Stored image);
}
