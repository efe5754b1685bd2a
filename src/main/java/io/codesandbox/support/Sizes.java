package io.codesandbox.support;

import java.util.Locale;

/** Byte counts in the words that messages and descriptions use. */
public final class Sizes {
    public static final int KIB = 1024;
    public static final int MIB = 1024 * KIB;

    private Sizes() {}

    public static String words(long bytes) {
        if (bytes >= MIB && bytes % MIB == 0) {
            return bytes / MIB + " MiB";
        }
        return bytes >= KIB && bytes % KIB == 0 ? bytes / KIB + " KiB" : bytes + " bytes";
    }

    /** In decimal units, as the engines' own commands show disk use. */
    public static String onDisk(long bytes) {
        return bytes >= 999_500_000
                ? String.format(Locale.ROOT, "%.2f GB", bytes / 1e9)
                : Math.round(bytes / 1e6) + " MB";
    }
}
