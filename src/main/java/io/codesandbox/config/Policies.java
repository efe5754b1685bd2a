package io.codesandbox.config;

import io.codesandbox.model.PathRules;
import io.codesandbox.support.Sizes;

/** All that the {@code lenient} setting decides. A feature gets its own part, and never the setting. */
public record Policies(PathRules paths, Files files, Listings listings, Transfers transfers, Output output, Code code) {
    /** {@code adaptsLineEnds}: in an edit, \n stands for CRLF too. Clients cut text far over 32 KiB. */
    public record Files(boolean overwritesByDefault, boolean adaptsLineEnds, int defaultReadBytes) {}

    /** {@code foldsToolFolders}: a folder such as node_modules is one entry. */
    public record Listings(boolean foldsToolFolders) {}

    /**
     * A bad entry is one that cannot be copied. A protected export is a conflict if the user has edited it since. A
     * summary has totals, and lists fewer files.
     */
    public record Transfers(
            boolean skipsBadEntries,
            boolean importsLinksAndEmptyFolders,
            boolean protectsEditedExports,
            boolean summarises) {}

    /** {@code shaped}: what was printed for a terminal is tidied for a reader. */
    public record Output(boolean shaped) {}

    /** {@code richValues}: a one-shot run prints its last value, and a table shows more columns. */
    public record Code(boolean richValues, boolean languageNamesAProfile) {}

    public static final Policies LOCKED_DOWN = allSetTo(false);

    public static Policies of(SandboxProperties all) {
        return allSetTo(all.lenient());
    }

    private static Policies allSetTo(boolean on) {
        return new Policies(
                on ? PathRules.ANY_SPELLING : PathRules.CANONICAL,
                new Files(on, on, (on ? 32 : 64) * Sizes.KIB),
                new Listings(on),
                new Transfers(on, on, on, on),
                new Output(on),
                new Code(on, on));
    }
}
