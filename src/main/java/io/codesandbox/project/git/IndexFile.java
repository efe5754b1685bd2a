package io.codesandbox.project.git;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.List;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;

/** Writes a git index of version 3. JGit writes one only to a file on disk, and cannot set an entry's skip-worktree bit. */
final class IndexFile {
    private static final int FIXED_BYTES = 62;
    private static final int MAX_NAME_LENGTH = 0xfff;
    private static final int ASSUME_VALID = 0x8000;
    private static final int EXTENDED = 0x4000;
    private static final int SKIP_WORKTREE = 0x4000;
    private static final int INTENT_TO_ADD = 0x2000;

    /**
     * An entry of the host's, with what differs in the sandbox.
     *
     * @param leftOut whether git is to take the file for unchanged while it is absent
     */
    record Entry(DirCacheEntry host, ObjectId id, boolean leftOut) {}

    private IndexFile() {}

    /** {@code prefixBytes}: how much of each path's start to drop. */
    static void write(List<Entry> entries, int prefixBytes, OutputStream out) throws IOException {
        MessageDigest checksum = Constants.newMessageDigest();
        DataOutputStream data = new DataOutputStream(new BufferedOutputStream(new DigestOutputStream(out, checksum)));
        data.writeBytes("DIRC");
        data.writeInt(3);
        data.writeInt(entries.size());
        for (Entry entry : entries) {
            write(entry, prefixBytes, data);
        }
        data.flush();
        out.write(checksum.digest());
    }

    private static void write(Entry entry, int prefixBytes, DataOutputStream data) throws IOException {
        DirCacheEntry host = entry.host();
        byte[] path = host.getRawPath();
        int length = path.length - prefixBytes;
        int extendedFlags = (entry.leftOut() ? SKIP_WORKTREE : 0) | (host.isIntentToAdd() ? INTENT_TO_ADD : 0);
        Instant modified = host.getLastModifiedInstant();
        data.writeLong(0); // the change time
        data.writeInt((int) modified.getEpochSecond());
        data.writeInt(modified.getNano());
        data.writeLong(0); // the device and the inode
        data.writeInt(host.getRawMode());
        data.writeLong(0); // the user and the group
        data.writeInt(host.getLength());
        entry.id().copyRawTo(data);
        data.writeShort((host.isAssumeValid() ? ASSUME_VALID : 0)
                | (extendedFlags != 0 ? EXTENDED : 0)
                | host.getStage() << 12
                | Math.min(length, MAX_NAME_LENGTH));
        if (extendedFlags != 0) {
            data.writeShort(extendedFlags);
        }
        data.write(path, prefixBytes, length);
        data.write(new byte[8 - (FIXED_BYTES + (extendedFlags != 0 ? 2 : 0) + length) % 8]);
    }
}
