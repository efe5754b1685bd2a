package io.codesandbox.sandbox.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.codesandbox.project.apply.Change;
import io.codesandbox.project.apply.Change.Side;
import io.codesandbox.sandbox.sync.LineDiff;
import io.codesandbox.sandbox.sync.Merge;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import org.eclipse.jgit.diff.DiffFormatter;
import org.eclipse.jgit.diff.Edit;
import org.eclipse.jgit.diff.EditList;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.util.QuotedString;
import org.eclipse.jgit.util.io.BinaryHunkOutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StreamUtils;

/** Writes changes in the form that {@code git apply} takes. JGit's own formatter needs both sides in a repository. */
final class PatchWriter {
    private static final int MAX_TEXT_BYTES = 16 * Sizes.MIB;
    private static final byte[] NOTHING = new byte[0];

    /** Both are 0 for a binary file. */
    record LineCounts(int added, int removed) {}

    private final OutputStream out;
    private final String prefix;
    private final boolean withBinaries;

    /** {@code prefix}: the project's path in its repository, from whose top git reads a patch's paths. */
    PatchWriter(OutputStream out, String prefix, boolean withBinaries) {
        this.out = out;
        this.prefix = prefix;
        this.withBinaries = withBinaries;
    }

    LineCounts write(Change change) throws IOException {
        String path = prefix + change.path().value();
        Side before = change.before();
        Side after = change.after();
        if (before != null && after != null && isOfAnotherSort(before, after)) {
            int removed = write(path, before, null).removed();
            return new LineCounts(write(path, null, after).added(), removed);
        }
        return write(path, before, after);
    }

    /** Git checks a binary patch against the file with its line ends converted, so a text that turns binary is replaced. */
    private static boolean isOfAnotherSort(Side before, Side after) {
        return before.version().isLink() != after.version().isLink()
                || isBinary(before.bytes()) != isBinary(after.bytes());
    }

    /** A larger text's table of lines could outgrow the heap. */
    private static boolean isBinary(byte[] content) {
        return content.length > MAX_TEXT_BYTES || Merge.isBinary(content);
    }

    private LineCounts write(String path, @Nullable Side before, @Nullable Side after) throws IOException {
        String from = QuotedString.GIT_PATH.quote("a/" + path);
        String to = QuotedString.GIT_PATH.quote("b/" + path);
        line("diff --git " + from + " " + to);
        String unchangedMode = writeModes(before, after);
        byte[] old = before == null ? NOTHING : before.bytes();
        byte[] fresh = after == null ? NOTHING : after.bytes();
        if (before != null && after != null && Arrays.equals(old, fresh)) {
            return new LineCounts(0, 0);
        }
        if (withBinaries) {
            line("index " + idOf(before) + ".." + idOf(after) + unchangedMode);
        }
        if (isBinary(old) || isBinary(fresh)) {
            writeBinary(old, fresh);
            return new LineCounts(0, 0);
        }
        RawText oldText = new RawText(old);
        RawText freshText = new RawText(fresh);
        EditList edits = new LineDiff().diff(RawTextComparator.DEFAULT, oldText, freshText);
        if (!edits.isEmpty()) {
            // Git ends a name that has a space in it with a tab.
            String end = path.contains(" ") ? "\t" : "";
            line("--- " + (before == null ? "/dev/null" : from + end));
            line("+++ " + (after == null ? "/dev/null" : to + end));
            try (DiffFormatter hunks = new DiffFormatter(out)) {
                hunks.format(edits, oldText, freshText);
            }
        }
        return new LineCounts(
                edits.stream().mapToInt(Edit::getLengthB).sum(),
                edits.stream().mapToInt(Edit::getLengthA).sum());
    }

    /** Returns the end of the index line, which gives a mode that stays. */
    private String writeModes(@Nullable Side before, @Nullable Side after) throws IOException {
        if (before == null) {
            line("new file mode " + modeOf(requireNonNull(after)));
        } else if (after == null) {
            line("deleted file mode " + modeOf(before));
        } else if (modeOf(before).equals(modeOf(after))) {
            return " " + modeOf(after);
        } else {
            line("old mode " + modeOf(before) + "\nnew mode " + modeOf(after));
        }
        return "";
    }

    /** The old bytes follow the new, so that {@code git apply -R} can undo it. */
    private void writeBinary(byte[] old, byte[] fresh) throws IOException {
        line(withBinaries ? "GIT binary patch" : "Binary files differ");
        for (byte[] content : withBinaries ? List.of(fresh, old) : List.<byte[]>of()) {
            line("literal " + content.length);
            try (OutputStream encoded =
                    new DeflaterOutputStream(new BinaryHunkOutputStream(StreamUtils.nonClosing(out)))) {
                encoded.write(content);
            }
            line("");
        }
    }

    private static String modeOf(Side side) {
        return side.version().type().gitMode();
    }

    private static String idOf(@Nullable Side side) {
        return (side == null
                        ? ObjectId.zeroId()
                        : new ObjectInserter.Formatter().idFor(Constants.OBJ_BLOB, side.bytes()))
                .name();
    }

    private void line(String text) throws IOException {
        out.write((text + "\n").getBytes(UTF_8));
    }
}
