package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.git.GitFile;
import io.codesandbox.project.git.SandboxRepository;
import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import io.codesandbox.support.BulkOutputStream;
import io.codesandbox.support.Sizes;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.eclipse.jgit.errors.LargeObjectException;

/** A sandbox's repository as entries to write. */
public final class GitUploads {
    private GitUploads() {}

    public static List<Upload> of(WorkspacePath dotGit, List<GitFile> files) {
        List<Upload> uploads = new ArrayList<>();
        SandboxRepository.FOLDERS.forEach(folder -> uploads.add(Upload.folder(dotGit.child(folder))));
        for (GitFile file : files) {
            uploads.add(Upload.file(dotGit.child(file.name()), Staged.PLAIN_FILE, sink -> send(dotGit, file, sink)));
        }
        return uploads;
    }

    private static void send(WorkspacePath dotGit, GitFile file, Consumer<ByteBuffer> sink) {
        OutputStream toSink = new BulkOutputStream() {
            @Override
            public void write(byte[] bytes, int offset, int length) {
                sink.accept(ByteBuffer.wrap(bytes, offset, length));
            }
        };
        try (OutputStream out = new BufferedOutputStream(toSink, 32 * Sizes.KIB)) {
            file.content().writeTo(out);
        } catch (IOException | LargeObjectException e) {
            throw dotGit.refusal(
                    ErrorCode.INVALID_REQUEST,
                    "is damaged, or changed while it was read, so nothing was copied",
                    "Try again, or exclude it.");
        }
    }
}
