package io.codesandbox.supervisor;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.HexFormat;

/** The far end of a supervisor's streams. It says what it is told to, and is otherwise silent. */
final class ScriptedPeer {
    final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final Pipe pipe = Pipe.open();

    ScriptedPeer() throws IOException {}

    /** Frames are written in hex, as a type and then a payload. */
    ScriptedPeer says(String... frames) throws IOException {
        for (String frame : frames) {
            saysRaw(framed(frame));
        }
        return this;
    }

    ScriptedPeer saysRaw(String hex) throws IOException {
        pipe.sink().write(ByteBuffer.wrap(HexFormat.of().parseHex(hex.replace(" ", ""))));
        return this;
    }

    static String framed(String frame) {
        String hex = frame.replace(" ", "");
        return "%08x%s".formatted(hex.length() / 2 - 1, hex);
    }

    void hangUp() throws IOException {
        pipe.sink().close();
    }

    boolean isDisconnected() {
        return !pipe.source().isOpen();
    }

    String heard() {
        return HexFormat.of().formatHex(received.toByteArray());
    }

    Supervisor connect(Duration patience) {
        return SupervisorClient.connector(patience, Supervisor.Policy.LOCKED_DOWN)
                .connect(Channels.newInputStream(pipe.source()), received, pipe.source());
    }

    void close() throws IOException {
        pipe.sink().close();
        pipe.source().close();
    }
}
