package io.codesandbox.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.WorkspacePath;
import io.codesandbox.supervisor.WorkspaceFiles.Staged;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.nio.ByteBuffer;

/** A file that a request submits. */
public record NewFile(WorkspacePath path, ByteBuffer content) {
    public static NewFile text(WorkspacePath path, String content) {
        return new NewFile(path, ByteBuffer.wrap(content.getBytes(UTF_8)));
    }

    public int size() {
        return content.remaining();
    }

    public Upload upload() {
        return Upload.file(path, Staged.FILE, sink -> sink.accept(content.duplicate()));
    }
}
