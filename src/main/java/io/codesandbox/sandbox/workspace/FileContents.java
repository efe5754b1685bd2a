package io.codesandbox.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Picture;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.workspace.FileResults.Edited;
import io.codesandbox.sandbox.workspace.FileResults.Read;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;

/** Reading a workspace's files as text, base64 or pictures, and editing their text. */
public final class FileContents {
    /** As base64 this is the 5 MiB that model APIs take for an image. */
    public static final int MAX_PICTURE_BYTES = 3840 * Sizes.KIB;

    private static final LiteralSearch CRLF = new LiteralSearch("\r\n".getBytes(UTF_8));

    private final Workspace workspace;
    private final long maxFileSize;

    FileContents(Workspace workspace, long maxFileSize) {
        this.workspace = workspace;
        this.maxFileSize = maxFileSize;
    }

    public Read text(WorkspacePath path, long offset, int maxBytes) {
        long size = workspace.requireFile(path);
        byte[] bytes = page(path, size, offset, maxBytes);
        if (offset > 0 && bytes.length > 0 && Utf8.isContinuation(bytes[0])) {
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST,
                    "offset is inside a character. Use the next_offset of the previous read.");
        }
        int length = offset + bytes.length < size ? Utf8.wholeLength(bytes, bytes.length) : bytes.length;
        String hint = length == 0 && bytes.length > 0
                ? "max_bytes is smaller than the next character. Use at least 4."
                : null;
        return Read.page(path, decode(path, bytes, length), size, offset + length, hint);
    }

    public Read base64(WorkspacePath path, long offset, int maxBytes) {
        long size = workspace.requireFile(path);
        byte[] bytes = page(path, size, offset, maxBytes);
        return Read.page(path, Base64.getEncoder().encodeToString(bytes), size, offset + bytes.length, null);
    }

    public Read picture(WorkspacePath path) {
        int size = sizeWithin(path, MAX_PICTURE_BYTES, "Scale the image down with a program first.");
        byte[] bytes = page(path, size, 0, size);
        Picture picture = Picture.of(bytes)
                .orElseThrow(() -> path.refusal(
                        ErrorCode.INVALID_REQUEST,
                        "is not a PNG, JPEG, GIF or WebP image. Read it with format 'text' or 'base64'."));
        return new Read(path.value(), null, bytes.length, false, null, null, List.of(picture));
    }

    /** The text is matched as it is: no pattern, and no change to line ends. */
    public Edited edit(WorkspacePath path, String oldText, String newText, boolean all, CallContext call) {
        if (oldText.isEmpty()) {
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST, "old_text is empty. To replace a whole file, use write_files.");
        }
        int size = sizeWithin(path, maxFileSize, "Change it with a program instead.");
        long oldSize = Utf8.size(oldText);
        long newSize = Utf8.size(newText);
        long largestResult = Math.min(maxFileSize, size + (all ? size / oldSize : 1) * Math.max(0, newSize - oldSize));
        // The search's table takes four bytes for each that it looks for, and encoding a text up to four.
        call.reserveMemory(size + largestResult + 5 * oldSize + 4 * newSize);
        byte[] bytes = page(path, size, 0, size);
        if (!Utf8.isText(bytes, size)) {
            throw binary(path);
        }
        // In UTF-8, bytes match only where whole characters do.
        LiteralSearch search = new LiteralSearch(oldText.getBytes(UTF_8));
        int first = search.find(bytes, 0);
        if (first < 0) {
            boolean crlf = oldText.contains("\n") && !oldText.contains("\r") && CRLF.find(bytes, 0) >= 0;
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST,
                    "old_text is not in the file. "
                            + (crlf
                                    ? "The file's lines end in \\r\\n."
                                    : "Copy it exactly from read_file, white space included."));
        }
        if (!all && search.find(bytes, first + 1) >= 0) {
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST,
                    "old_text is in the file more than once. Include more of the text around it, or pass replace_all: true.");
        }
        long count = search.count(bytes);
        long resultSize = size + count * (newSize - oldSize);
        if (resultSize > maxFileSize) {
            throw path.refusal(
                    ErrorCode.FILE_TOO_LARGE,
                    "would grow past " + Sizes.words(maxFileSize) + ", so it was left as it is.");
        }
        ByteBuffer result = ByteBuffer.allocate((int) resultSize);
        search.replace(bytes, newText.getBytes(UTF_8), result);
        call.throwIfCancelled();
        workspace.write(List.of(new NewFile(path, result.flip())), true);
        return new Edited(count);
    }

    private int sizeWithin(WorkspacePath path, long limit, String advice) {
        long size = workspace.requireFile(path);
        if (size > limit) {
            throw path.refusal(ErrorCode.FILE_TOO_LARGE, "is over " + Sizes.words(limit) + ". " + advice);
        }
        return (int) size;
    }

    private byte[] page(WorkspacePath path, long size, long offset, int maxBytes) {
        if (offset > size) {
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST, "offset is past the end of the file, which has " + size + " bytes.");
        }
        ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(size - offset, maxBytes));
        workspace.files().read(path, offset, bytes.capacity(), bytes::put);
        return bytes.array();
    }

    private static String decode(WorkspacePath path, byte[] bytes, int length) {
        return Utf8.text(bytes, length).orElseThrow(() -> binary(path));
    }

    private static SandboxException binary(WorkspacePath path) {
        return path.refusal(ErrorCode.BINARY_FILE, "is not UTF-8 text. Use read_file with format 'base64' or 'image'.");
    }
}
