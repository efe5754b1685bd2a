package io.codesandbox.sandbox.workspace;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.WorkspaceFiles.Kind;

/** Words what is in the way of using a workspace path. */
public final class Obstacles {
    static final String TRY_AGAIN = "Try again, or stop the job first.";

    private Obstacles() {}

    static void requireFile(WorkspacePath path, Kind kind) {
        requireExisting(path, kind);
        refuseAllButFiles(path, kind);
    }

    static void requireExisting(WorkspacePath path, Kind kind) {
        if (kind == Kind.MISSING || kind == Kind.BELOW_FILE) {
            throw path.refusal(
                    ErrorCode.FILE_NOT_FOUND, "does not exist in the workspace", "Call list_files to see what does.");
        }
    }

    /** Nothing at all is no obstacle here. */
    static void refuseAllButFiles(WorkspacePath path, Kind kind) {
        switch (kind) {
            case DIRECTORY ->
                throw path.refusal(
                        ErrorCode.INVALID_PATH, "is a directory", "Name a file; list_files shows those in it.");
            case OTHER, BELOW_OTHER -> throw unsafe(path);
            case CHANGING -> throw changing(path);
            default -> {}
        }
    }

    public static SandboxException unsafe(WorkspacePath path) {
        return path.refusal(
                ErrorCode.UNSAFE_FILE_TYPE,
                "is, or leads through, a link or a special file, which is never followed",
                "Remove it with delete_files.");
    }

    public static SandboxException changing(WorkspacePath path) {
        return path.refusal(
                ErrorCode.INVALID_REQUEST, "was changed by a background job while it was being used", TRY_AGAIN);
    }
}
