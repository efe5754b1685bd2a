package io.codesandbox.supervisor;

import io.codesandbox.model.CallContext;
import java.io.Closeable;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A sandbox's supervisor, for one caller at a time. Every method has a deadline, and throws {@link
 * SupervisorException} when the supervisor is silent, gone or makes no sense; it is then closed for good.
 */
public interface Supervisor extends AutoCloseable {
    int JOB_SLOTS = 16;

    /** From this slot on, a prepared interpreter is kept only for a snippet. */
    int FIRST_SNIPPET_SLOT = 4;

    /**
     * What may outlast a run. With neither, only the interpreters do, and they are stopped.
     *
     * @param forgiving a cell is interrupted before it is killed, and the processes that it started are kept
     * @param background what is kept goes on running between calls, and there can be jobs
     */
    record Policy(boolean forgiving, boolean background) {
        public static final Policy LOCKED_DOWN = new Policy(false, false);
    }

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
        CANCELLED,
        /** It could not be started. */
        PROCESS_LIMIT,
        /** The image lacks a command's shell, or a cell has neither an interpreter nor an argv. */
        NO_PROGRAM
    }

    /** How a program is run. The order is the protocol's. */
    enum Mode {
        FILE,
        SNIPPET,
        CELL,
        PREPARE,
        /** The server's own code for a live interpreter. Its result comes where pictures otherwise do, with no cap. */
        SERVICE,
        /** Past the cap, the middle of its output is dropped and it goes on. */
        COMMAND,
        /** A command that is answered once it has started. */
        JOB,
        /** Service code that is given up at once at a cancel or a timeout, and so never costs the interpreter. */
        SAVE;

        public boolean isService() {
            return this == SERVICE || this == SAVE;
        }

        public boolean isCommand() {
            return this == COMMAND || this == JOB;
        }
    }

    /** What else the supervisor noticed. The order is the protocol's. */
    enum Remark {
        /** Processes outlived the program, and were killed. */
        LEFT_BEHIND,
        /** Programs are denied network sockets. */
        NO_LOCALHOST
    }

    /**
     * Where a program runs.
     *
     * @param slot that of its language's interpreter, or of its job
     * @param folder a command's, within the workspace
     * @param searchPath where a command's shell is looked for
     */
    record Placement(int slot, String folder, String searchPath) {
        public static Placement inSlot(int slot) {
            return new Placement(slot, "", "");
        }
    }

    /** The live interpreter after a run: none, one that the run started, or the one from before. The order is the protocol's. */
    enum Interpreter {
        NONE,
        NEW,
        SAME
    }

    /** For a cell, argv starts the interpreter if there is none. It may be empty. */
    record Program(
            Mode mode,
            List<String> argv,
            Map<String, String> environment,
            String code,
            String stdin,
            Duration timeout,
            int outputCap,
            Placement placement) {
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

        /** That many bytes of a command's stream were dropped here. */
        default void gap(boolean inStderr, long bytes) {}

        /** The end of what the interpreter printed since its last cell. {@code dropped}: the bytes before those. */
        default void betweenCells(boolean inStderr, long dropped, ByteBuffer bytes) {}
    }

    /**
     * How a run ended.
     *
     * @param clean whether every process that the policy does not keep was seen to have exited
     * @param interpreter the one in the run's slot
     * @param liveSlots all that have a live interpreter
     */
    record Exit(
            Ending ending,
            int code,
            boolean clean,
            Interpreter interpreter,
            long durationMs,
            long stdoutBytes,
            long stderrBytes,
            Set<Integer> liveSlots,
            Set<Remark> remarks) {
        /** Fails unless nothing was seen to be running afterwards. */
        public void requireClean() {
            if (!clean) {
                throw new SupervisorException(SupervisorException.Fault.SILENT, "processes outlived the run", null);
            }
        }
    }

    /** {@code exit}: its sizes are of what is new, and its code is 0 while the job runs. */
    record JobState(boolean running, Exit exit) {}

    /** {@code quietFor}: the time since a job last ran. */
    record Jobs(Set<Integer> runningSlots, Duration quietFor) {}

    /** What it reported at the handshake. */
    Confinement confinement();

    WorkspaceFiles files();

    /** Makes the watchdog end the sandbox that long from now, unless it would do so sooner. */
    void shortenLifetime(Duration remaining);

    /** Runs a program until it ends, meets a limit or the call is cancelled. */
    Exit run(Program program, Output output, CallContext call);

    /** From now on, these bytes follow each piece of code for the interpreter in that slot. */
    default void followCodeWith(int slot, ByteBuffer bytes) {}

    /** Adds to the standard input of the next cell or service code, for input that is too large to hold. */
    void feed(ByteBuffer bytes);

    /** Waits for a job's end for up to that long, or stops it, and relays what it has printed since the last check. */
    JobState checkJob(int slot, Duration wait, boolean stop, int outputCap, Output output, CallContext call);

    Jobs jobs();

    /** The slots that have a live interpreter. */
    Set<Integer> liveSlots();

    /** Ends the sandbox, and any method that is under way. Safe from any thread. */
    @Override
    void close();
}
