package io.codesandbox.sandbox.workspace;

import java.util.stream.IntStream;

/**
 * Finds bytes among bytes in linear time, by Knuth, Morris and Pratt's method. The JDK's indexOf and literal patterns
 * both take quadratic time on repetitive text.
 */
final class LiteralSearch {
    private final byte[] wanted;
    /** For each prefix of the wanted bytes, the length of the longest shorter prefix that it ends with. */
    private final int[] borders;

    /** {@code wanted}: not empty. */
    LiteralSearch(byte[] wanted) {
        this.wanted = wanted;
        this.borders = new int[wanted.length];
        for (int i = 1; i < wanted.length; i++) {
            borders[i] = advance(borders[i - 1], wanted[i]);
        }
    }

    /** Where the first match at or after {@code from} starts, or -1. */
    int find(byte[] text, int from) {
        int matched = 0;
        for (int i = from; i < text.length; i++) {
            matched = advance(matched, text[i]);
            if (matched == wanted.length) {
                return i + 1 - matched;
            }
        }
        return -1;
    }

    /** Where each match starts, those that overlap too. */
    IntStream starts(byte[] text) {
        int[] matched = {0};
        return IntStream.range(0, text.length)
                .filter(i -> {
                    matched[0] = advance(matched[0] == wanted.length ? borders[matched[0] - 1] : matched[0], text[i]);
                    return matched[0] == wanted.length;
                })
                .map(end -> end + 1 - wanted.length);
    }

    /** Of the matches that do not overlap, taken from the left. */
    int count(byte[] text) {
        int count = 0;
        for (int at = find(text, 0); at >= 0; at = find(text, at + wanted.length)) {
            count++;
        }
        return count;
    }

    private int advance(int matched, byte next) {
        int length = matched;
        while (length > 0 && wanted[length] != next) {
            length = borders[length - 1];
        }
        return wanted[length] == next ? length + 1 : 0;
    }
}
