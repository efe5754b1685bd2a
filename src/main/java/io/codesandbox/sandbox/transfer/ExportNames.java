package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.Utf8;
import java.util.regex.Pattern;

/** Which names an export keeps off the user's disk, on any system. */
public final class ExportNames {
    /** Joiners, soft hyphens, direction marks and the tags of flags, which Persian, Hebrew and emoji names need. */
    private static final Pattern NEEDED_FORMATS =
            Pattern.compile("[\\u00AD\\u061C\\u200C-\\u200F\\x{E0020}-\\x{E007F}]");

    private static final Pattern UNSEEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\uFFFD]");
    /** Windows' short names, by which GIT~1 means .git. */
    private static final Pattern SHORT_NAME = Pattern.compile("(?:^|/)[^/.]{1,6}~\\d(?:\\.[^/.]{0,3})?(?:/|$)");

    private ExportNames() {}

    public static boolean isMisleading(String path) {
        String visible = visible(path);
        return UNSEEN.matcher(visible).find()
                || (visible.contains("~") && SHORT_NAME.matcher(visible).find());
    }

    public static boolean isHidden(String path) {
        return ("/" + visible(path)).contains("/.");
    }

    static void requireExportable(WorkspacePath path) {
        if (isHidden(path.value())) {
            throw path.refusal(
                    ErrorCode.INVALID_PATH,
                    "has a name that starts with a dot, and those are never exported",
                    "Rename it.");
        }
        if (isMisleading(path.value())) {
            throw path.refusal(
                    ErrorCode.INVALID_PATH,
                    "has a name with control characters, bad UTF-8 or a form like NAME~1",
                    "Rename it.");
        }
    }

    /** HFS+ ignores those characters, so with one in front ".git" would still be ".git". */
    private static String visible(String path) {
        return Utf8.size(path) == path.length()
                ? path
                : NEEDED_FORMATS.matcher(path).replaceAll("");
    }
}
