package io.codesandbox.supervisor;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.WorkspacePath;
import java.io.Closeable;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A sandbox's supervisor, for one caller at a time. Every method has a deadline, and throws {@link
 * SupervisorException} when the supervisor is silent, gone or makes no sense; it is then closed for good.
 */
public interface Supervisor extends AutoCloseable {
    /** Greets the supervisor at the other end of the streams. */
    interface Connector {
        Supervisor connect(InputStream from, OutputStream to, Closeable connection);
    }

    /** What is at a path. The order is the protocol's. */
    enum Kind {
        MISSING,
        FILE,
        DIRECTORY,
        OTHER,
        BELOW_FILE,
        BELOW_OTHER
    }

    /** How a run ended. The order is the protocol's. */
    enum Ending {
        EXITED,
        TIMEOUT,
        OUTPUT_LIMIT,
        OUT_OF_MEMORY,
        CANCELLED
    }

    /** {@code existing}: how many leading components of the path exist. */
    record Status(Kind kind, long size, int existing) {}

    /** {@code path}: relative to the folder that was listed. */
    record Entry(String path, Kind kind, long size) {}

    record Listing(List<Entry> entries, boolean truncated) {}

    /** {@code others}: how many of the entries are links or special files. */
    record Census(int entries, int others) {}

    /** A file to write. Its content is read when its turn comes. */
    record Upload(WorkspacePath path, Content content) {}

    /** Writes a file's bytes. If it throws a {@link SandboxException}, the whole batch is dropped. */
    interface Content {
        void writeTo(Consumer<ByteBuffer> sink);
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

    List<Status> stat(List<WorkspacePath> paths);

    /** The path must be a folder. */
    Listing list(WorkspacePath folder, int depth, int limit);

    /** The path must be a file, and hold that many bytes from the offset. */
    void read(WorkspacePath file, long offset, long length, Consumer<ByteBuffer> sink);

    /** Writes all of the files and returns true, or writes none because they do not fit. */
    boolean write(List<Upload> files);

    /** Each path must exist, and not be a folder. */
    void delete(List<WorkspacePath> paths);

    Census scan();

    /** Makes the watchdog end the sandbox that long from now, unless it would do so sooner. */
    void shortenLifetime(Duration remaining);

    /** Runs a program until it ends, meets a limit or the call is cancelled. */
    Exit run(Program program, Output output, CallContext call);

    /** Ends the sandbox, and any method that is under way. Safe from any thread. */
    @Override
    void close();
}
