package io.codesandbox.project.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.eclipse.jgit.internal.storage.pack.PackWriter;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevObject;
import org.eclipse.jgit.storage.pack.PackConfig;
import org.jspecify.annotations.Nullable;

/** Git objects as the files that hold them. Only those that are asked for go in, so nothing dangling travels along. */
final class ObjectFiles {
    private ObjectFiles() {}

    static GitFile loose(ObjectId id, int type, byte[] content) {
        return new GitFile(
                "objects/" + id.name().substring(0, 2) + "/" + id.name().substring(2), out -> {
                    ByteArrayOutputStream deflated = new ByteArrayOutputStream();
                    try (OutputStream object = new DeflaterOutputStream(deflated)) {
                        object.write((Constants.typeString(type) + " " + content.length + "\0").getBytes(UTF_8));
                        object.write(content);
                    }
                    deflated.writeTo(out);
                });
    }

    /** A pack and then its index, named after their objects. The reader must stay open until both are written. */
    static List<GitFile> pack(Collection<RevObject> objects, ObjectReader reader) {
        if (objects.isEmpty()) {
            return List.of();
        }
        MessageDigest digest = Constants.newMessageDigest();
        byte[] raw = new byte[Constants.OBJECT_ID_LENGTH];
        objects.stream().sorted().forEach(object -> {
            object.copyRawTo(raw, 0);
            digest.update(raw);
        });
        String name = "objects/pack/pack-" + ObjectId.fromRaw(digest.digest()).name();
        Pack pack = new Pack(objects, reader);
        return List.of(new GitFile(name + ".pack", pack::write), new GitFile(name + ".idx", pack::writeIndex));
    }

    private static final class Pack {
        private final Collection<RevObject> objects;
        private final ObjectReader reader;
        private @Nullable PackWriter written;

        Pack(Collection<RevObject> objects, ObjectReader reader) {
            this.objects = objects;
            this.reader = reader;
        }

        /** What the host has compressed is copied as it is, and no new deltas are searched for. */
        PackWriter write(OutputStream out) throws IOException {
            PackConfig config = new PackConfig();
            config.setDeltaCompress(false);
            config.setDeltaBaseAsOffset(true);
            config.setCompressionLevel(Deflater.BEST_SPEED);
            PackWriter writer = new PackWriter(config, reader);
            writer.preparePack(objects.iterator());
            writer.writePack(NullProgressMonitor.INSTANCE, NullProgressMonitor.INSTANCE, out);
            written = writer;
            return writer;
        }

        /** The index holds offsets, which only the writing of the pack finds. */
        void writeIndex(OutputStream out) throws IOException {
            try (PackWriter writer = written != null ? written : write(OutputStream.nullOutputStream())) {
                writer.writeIndex(out);
            }
        }
    }
}
