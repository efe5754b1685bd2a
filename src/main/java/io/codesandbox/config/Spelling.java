package io.codesandbox.config;

/** Tells a slip of the fingers from another word. */
final class Spelling {
    private static final int LONG_WORD = 8;

    private Spelling() {}

    /** In lower case, with only its letters and digits. */
    static String plain(String text) {
        StringBuilder plain = new StringBuilder();
        text.codePoints()
                .filter(Character::isLetterOrDigit)
                .map(Character::toLowerCase)
                .forEach(plain::appendCodePoint);
        return plain.toString();
    }

    /** How many slips a word can take and still be told from others. */
    static int tolerance(String word) {
        return plain(word).length() < LONG_WORD ? 1 : 2;
    }

    static boolean isNear(String typed, String word) {
        return slips(typed, word) <= tolerance(word);
    }

    /** The letters that were added, dropped, changed or swapped with the next. A count above 2 is not exact. */
    static int slips(String typed, String word) {
        String from = plain(typed);
        String to = plain(word);
        if (Math.abs(from.length() - to.length()) > 2) {
            return Integer.MAX_VALUE;
        }
        int[][] cost = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int change = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(change, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[from.length()][to.length()];
    }

    /** A name that the user typed, fit for one line of a terminal. */
    static String shown(String typed) {
        return typed.substring(0, Math.min(typed.length(), 100)).replaceAll("\\p{C}", "?");
    }
}
