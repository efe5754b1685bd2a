package io.codesandbox.engine.docker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.support.BulkInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * Takes stdout out of an attach stream, on the reader's own thread. The stream is a series of 8-byte headers (stream
 * number, three zeros, length) with their payloads. The start of stderr is kept as the reason for an early end.
 */
public final class AttachedStdout extends BulkInputStream {
    private static final int STDOUT = 1;
    private static final int KEPT_STDERR = 200;

    private final DataInputStream source;
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    private int left;

    public AttachedStdout(InputStream source) {
        this.source = new DataInputStream(source);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        try {
            while (left == 0) {
                nextFrame();
            }
            int count = source.read(bytes, offset, Math.min(length, left));
            left -= Math.max(count, 0);
            return count;
        } catch (EOFException e) {
            // Only text in the form of a supervisor's message is passed on, because under gVisor a program can write to
            // stderr too.
            String words = stderr.toString(UTF_8).strip();
            throw words.matches("supervisor: [a-zA-Z' ]{1,40} \\(last errno \\d+\\)") ? new EOFException(words) : e;
        } catch (RuntimeException closedMeanwhile) {
            throw new IOException(closedMeanwhile);
        }
    }

    private void nextFrame() throws IOException {
        int stream = source.readInt() >>> 24;
        int size = source.readInt();
        if (size < 0) {
            throw new IOException("malformed attach stream");
        }
        if (stream == STDOUT) {
            left = size;
        } else {
            byte[] kept = source.readNBytes(Math.min(size, KEPT_STDERR - stderr.size()));
            stderr.writeBytes(kept);
            source.skipNBytes(size - kept.length);
        }
    }
}
