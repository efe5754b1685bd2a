package io.codesandbox.sandbox.workspace;

import static io.codesandbox.model.SandboxException.invalidRequest;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.supervisor.WorkspaceFiles.Outcome;
import io.codesandbox.support.Sizes;
import java.nio.ByteBuffer;

/** Relays one supervisor's packed workspace to another, a frame at a time and without reading it. */
final class WorkspaceCopy {
    /** For the names and link targets, which take none of a workspace's size. */
    private static final long NAME_BYTES = 256L * Sizes.MIB;

    private final Workspace target;
    private final CallContext call;
    private long bytes;

    private WorkspaceCopy(Workspace target, CallContext call) {
        this.target = target;
        this.call = call;
    }

    static void run(Workspace source, Workspace target, CallContext call) {
        WorkspaceCopy copy = new WorkspaceCopy(target, call);
        boolean complete = source.files().pack(copy::relay);
        Outcome outcome;
        try {
            outcome = target.files().finishUnpacking();
        } catch (SupervisorException e) {
            throw targetLost(e);
        }
        if (outcome == Outcome.NO_ROOM) {
            throw copy.tooLarge();
        }
        if (!complete || outcome != Outcome.DONE) {
            throw invalidRequest(
                    "A background job moved or locked files while the workspace was copied. " + Obstacles.TRY_AGAIN);
        }
    }

    private void relay(ByteBuffer part) {
        call.throwIfCancelled();
        bytes += part.remaining();
        if (bytes > target.capacity() + NAME_BYTES) {
            throw tooLarge();
        }
        try {
            target.files().unpack(part);
        } catch (SupervisorException e) {
            throw targetLost(e);
        }
    }

    private SandboxException tooLarge() {
        return new SandboxException(
                        ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                        "The copy does not fit in " + Sizes.words(target.capacity())
                                + ", since each hard link becomes a file of its own. Delete files first.")
                .over("workspace-size", Sizes.words(target.capacity()));
    }

    /** The fork's failure must not stay a SupervisorException, which would be blamed on the source and end that session. */
    private static SandboxException targetLost(SupervisorException cause) {
        return new SandboxException(
                ErrorCode.CONTAINER_UNAVAILABLE,
                "The new sandbox stopped while the files were copied, perhaps for lack of memory. The source is unchanged.",
                cause);
    }
}
