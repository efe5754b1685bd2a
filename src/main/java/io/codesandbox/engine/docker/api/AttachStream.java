package io.codesandbox.engine.docker.api;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** An HTTP connection that the engine has handed over to a container. Closing it wakes a blocked read or write. */
public record AttachStream(InputStream frames, OutputStream stdin, Closeable connection) {
    public void close() {
        try {
            connection.close();
        } catch (IOException ignored) {
            // The container is removed through the engine as well.
        }
    }
}
