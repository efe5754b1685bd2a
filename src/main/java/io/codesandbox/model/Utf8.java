package io.codesandbox.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Optional;

/** UTF-8 that is cut between characters. */
public final class Utf8 {
    private Utf8() {}

    /** The length of the bytes without a last character that a cut has left incomplete. */
    public static int wholeLength(byte[] bytes, int length) {
        for (int back = 1; back <= Math.min(3, length); back++) {
            int lead = bytes[length - back] & 0xff;
            if (!isContinuation(bytes[length - back])) {
                int needed = lead > 0xf4 ? 1 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc2 ? 2 : 1;
                return needed > back ? length - back : length;
            }
        }
        return length;
    }

    public static boolean isContinuation(byte value) {
        return (value & 0xc0) == 0x80;
    }

    /** The text, or nothing if the bytes hold a NUL or are not UTF-8. */
    public static Optional<String> text(byte[] bytes, int length) {
        try {
            String text =
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, length)).toString();
            return text.indexOf('\0') < 0 ? Optional.of(text) : Optional.empty();
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    public static int size(String text) {
        return text.getBytes(UTF_8).length;
    }

    /** About that share of the text, from its start. */
    public static String head(String text, double share) {
        int end = (int) (text.length() * share);
        return text.substring(0, end > 0 && Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end);
    }
}
