package io.codesandbox.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * One text's replacement by another in a file's bytes. In UTF-8, bytes match only where whole characters do.
 *
 * <p>Models write \n whatever a file's lines end in. So an edit that adapts them lets \n match CRLF too, and gives new lines the
 * end of the line in which the match starts.
 */
final class TextEdit {
    private static final Pattern BARE_LINE_FEED = Pattern.compile("(?<!\r)\n");

    private final byte[] file;
    /** The file, or the file without the CR of each CRLF. Either has the same lines. */
    private final byte[] searched;

    private final LiteralSearch search;
    private final int oldLength;
    private final byte[] replacement;
    private final byte[] replacementInCrlfLine;

    TextEdit(byte[] file, String oldText, String newText, boolean adaptsLineEnds) {
        this.file = file;
        boolean anyLineEnd = adaptsLineEnds && BARE_LINE_FEED.matcher(oldText).find() && !oldText.endsWith("\r");
        this.searched = anyLineEnd ? withLineFeeds(file) : file;
        byte[] wanted = (anyLineEnd ? withLineFeeds(oldText) : oldText).getBytes(UTF_8);
        this.search = new LiteralSearch(wanted);
        this.oldLength = wanted.length;
        this.replacement = newText.getBytes(UTF_8);
        boolean removesReturns =
                oldText.contains("\r") && withLineFeeds(oldText).equals(newText);
        this.replacementInCrlfLine = adaptsLineEnds && !removesReturns
                ? BARE_LINE_FEED.matcher(newText).replaceAll("\r\n").getBytes(UTF_8)
                : replacement;
    }

    LiteralSearch search() {
        return search;
    }

    /** What {@link #search} is to look in. */
    byte[] searched() {
        return searched;
    }

    long resultSize() {
        long[] size = {0};
        replaceAll(part -> size[0] += part.remaining());
        return size[0];
    }

    /** Gives the result in parts. Matches are taken from the left, and do not overlap. */
    void replaceAll(Consumer<ByteBuffer> result) {
        int copied = 0;
        int lineEnd = -1;
        boolean inCrlfLine = false;
        int from = 0;
        for (int at = search.find(searched, 0); at >= 0; at = search.find(searched, from)) {
            int start = skipInFile(copied, at - from);
            if (lineEnd < start) {
                lineEnd = endOfLine(start);
                inCrlfLine = isCrlf(file, (lineEnd < file.length ? lineEnd : lastLineFeed()) - 1);
            }
            result.accept(ByteBuffer.wrap(file, copied, start - copied));
            result.accept(ByteBuffer.wrap(inCrlfLine ? replacementInCrlfLine : replacement));
            copied = skipInFile(start, oldLength);
            from = at + oldLength;
        }
        result.accept(ByteBuffer.wrap(file, copied, file.length - copied));
    }

    /** The place in the file that is so many bytes of {@code searched} further on. */
    private int skipInFile(int from, int count) {
        if (searched.length == file.length) {
            return from + count;
        }
        int at = from;
        for (int skipped = 0; skipped < count; skipped++) {
            at += isCrlf(file, at) ? 2 : 1;
        }
        return at;
    }

    private int endOfLine(int from) {
        int at = from;
        while (at < file.length && file[at] != '\n') {
            at++;
        }
        return at;
    }

    private int lastLineFeed() {
        int at = file.length - 1;
        while (at >= 0 && file[at] != '\n') {
            at--;
        }
        return at;
    }

    private static boolean isCrlf(byte[] text, int at) {
        return at >= 0 && at + 1 < text.length && text[at] == '\r' && text[at + 1] == '\n';
    }

    private static String withLineFeeds(String text) {
        return text.replace("\r\n", "\n");
    }

    private static byte[] withLineFeeds(byte[] text) {
        byte[] kept = new byte[text.length];
        int length = 0;
        for (int at = 0; at < text.length; at++) {
            if (!isCrlf(text, at)) {
                kept[length++] = text[at];
            }
        }
        return Arrays.copyOf(kept, length);
    }
}
