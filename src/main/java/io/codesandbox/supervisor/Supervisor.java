package io.codesandbox.supervisor;

import io.codesandbox.model.CallContext;
import java.io.Closeable;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A sandbox's supervisor, for one caller at a time. Every method has a deadline, and throws {@link
 * SupervisorException} when the supervisor is silent, gone or makes no sense; it is then closed for good.
 */
public interface Supervisor extends AutoCloseable {
    /** Greets the supervisor at the other end of the streams. */
    interface Connector {
        Supervisor connect(InputStream from, OutputStream to, Closeable connection);
    }

    /** How a run ended. The order is the protocol's. */
    enum Ending {
        EXITED,
        TIMEOUT,
        OUTPUT_LIMIT,
        OUT_OF_MEMORY,
        CANCELLED
    }

    /** How a program is run. The order is the protocol's. */
    enum Mode {
        FILE,
        SNIPPET,
        CELL,
        PREPARE
    }

    /** The live interpreter after a run: none, one that the run started, or the one from before. The order is the protocol's. */
    enum Interpreter {
        NONE,
        NEW,
        SAME
    }

    /** For a cell, argv starts the interpreter if there is none. */
    record Program(
            Mode mode,
            List<String> argv,
            Map<String, String> environment,
            String code,
            String stdin,
            Duration timeout,
            int outputCap) {
        @Override
        public String toString() {
            return "Program"; // arguments and variables may hold secrets
        }
    }

    /** Receives a program's output as it comes, up to the cap. */
    interface Output {
        void stdout(ByteBuffer bytes);

        void stderr(ByteBuffer bytes);

        void pictures(ByteBuffer bytes);
    }

    /** {@code clean}: whether every process but a stopped interpreter was seen to be gone. */
    record Exit(
            Ending ending,
            int code,
            boolean clean,
            Interpreter interpreter,
            long durationMs,
            long stdoutBytes,
            long stderrBytes) {}

    /** What it reported at the handshake. */
    Confinement confinement();

    WorkspaceFiles files();

    /** Makes the watchdog end the sandbox that long from now, unless it would do so sooner. */
    void shortenLifetime(Duration remaining);

    /** Runs a program until it ends, meets a limit or the call is cancelled. */
    Exit run(Program program, Output output, CallContext call);

    /** Ends the sandbox, and any method that is under way. Safe from any thread. */
    @Override
    void close();
}
