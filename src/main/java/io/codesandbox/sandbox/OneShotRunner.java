package io.codesandbox.sandbox;

import io.codesandbox.config.PassedVariables;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.sandbox.container.OwnedContainers;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.container.SparePool;
import io.codesandbox.sandbox.container.SupervisorFailures;
import io.codesandbox.sandbox.run.CellVariables;
import io.codesandbox.sandbox.run.Invocation;
import io.codesandbox.sandbox.run.MarkdownFence;
import io.codesandbox.sandbox.run.Run;
import io.codesandbox.sandbox.run.RunLimits;
import io.codesandbox.sandbox.run.RunOptions;
import io.codesandbox.sandbox.run.ShellCommand;
import io.codesandbox.sandbox.workspace.FileLimits;
import io.codesandbox.sandbox.workspace.LostFiles;
import io.codesandbox.sandbox.workspace.NewFile;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.support.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Runs code in a container of its own. These have their own bound and queue, apart from the sessions'. */
@Component
class OneShotRunner {
    /** Covers the container's start and the code's transfer. */
    private static final Duration OVERHEAD = Duration.ofSeconds(45);

    /** A removal keeps the engine busy, and on few cores would slow the making of the reply. */
    private static final Duration REPLYS_HEAD_START = Duration.ofMillis(15);

    private final OwnedContainers containers;
    private final SparePool pool;
    private final OneShotSettings settings;
    private final RunLimits limits;
    private final FileLimits files;
    private final PassedVariables passed;
    private final Deque<CallContext> queue = new ArrayDeque<>();
    private int running;

    OneShotRunner(
            OwnedContainers containers,
            SparePool pool,
            OneShotSettings settings,
            RunLimits limits,
            FileLimits files,
            PassedVariables passed) {
        this.containers = containers;
        this.pool = pool;
        this.settings = settings;
        this.limits = limits;
        this.files = files;
        this.passed = passed;
    }

    /** How long a container must last to be started, be given the code and run it for that long. */
    static Duration lifetime(Duration timeout) {
        return timeout.plus(OVERHEAD);
    }

    RunResult run(SandboxProfile profile, Language language, String code, RunOptions options, CallContext call) {
        return run(profile, SparePool.Use.snippet(language), Run.heapBytes(code, options), options, call, sandbox -> {
            NewFile script =
                    NewFile.text(WorkspacePath.of(language.snippet().file(), "code"), MarkdownFence.remove(code));
            new Workspace(sandbox, files).uploadUnhindered(List.of(script.upload()));
            return Invocation.snippet(sandbox, language, passed.values());
        });
    }

    RunResult run(SandboxProfile profile, ShellCommand command, RunOptions options, CallContext call) {
        return run(
                profile,
                SparePool.Use.COMMAND,
                Run.heapBytes(command.text(), options),
                options,
                call,
                sandbox -> Invocation.command(sandbox, command, passed.values()));
    }

    /** {@code prepare}: gets the new sandbox ready, and returns what to run in it. */
    private RunResult run(
            SandboxProfile profile,
            SparePool.Use use,
            long heapBytes,
            RunOptions options,
            CallContext call,
            Function<Sandbox, Invocation> prepare) {
        containers.awaitImage(profile, options.timeout(), call);
        awaitTurn(call);
        Sandbox sandbox;
        try {
            call.reserveMemory(heapBytes);
            sandbox = pool.take(profile, use, lifetime(options.timeout()));
        } catch (RuntimeException e) {
            release();
            throw e;
        }
        try {
            return execute(sandbox, prepare, options, call);
        } finally {
            // The reply need not wait for the engine: the processes are gone, or go with the stream.
            Threads.start("remove", () -> {
                try {
                    LockSupport.parkNanos(REPLYS_HEAD_START.toNanos());
                    containers.remove(sandbox.name());
                } finally {
                    release();
                }
            });
        }
    }

    private RunResult execute(
            Sandbox sandbox, Function<Sandbox, Invocation> prepare, RunOptions options, CallContext call) {
        Run run = null;
        try {
            Invocation command = prepare.apply(sandbox);
            call.throwIfCancelled();
            run = new Run(sandbox, command, options, limits.outputCap(), call);
            run.execute(options.timeout(), CellVariables.NONE);
            if (!call.commitToReply()) {
                throw CallContext.cancellation();
            }
            return LostFiles.noted(run.result(false), new Workspace(sandbox, files));
        } catch (SupervisorException e) {
            throw SupervisorFailures.explain(e, run != null).beside(run == null ? null : run.result(false));
        }
    }

    /** First come, first served. No run ahead takes longer than the longest timeout, so that bounds the wait. */
    private synchronized void awaitTurn(CallContext call) {
        if (running + queue.size() >= settings.maxRuns() + settings.maxQueue()) {
            throw new SandboxException(
                            ErrorCode.SESSION_LIMIT_EXCEEDED,
                            "%d one-shot runs can be under way and %d waiting. Try again when some have finished."
                                    .formatted(settings.maxRuns(), settings.maxQueue()))
                    .over("max-one-shot-queue", settings.maxQueue());
        }
        queue.add(call);
        call.onCancel(this::wake);
        try {
            BooleanSupplier turn =
                    () -> call.isCancelled() || (call.equals(queue.peek()) && running < settings.maxRuns());
            if (!Threads.await(this, turn, lifetime(limits.maxTimeout()))) {
                throw new SandboxException(
                        ErrorCode.TIMEOUT,
                        "The run waited too long behind others, and did not start. Send fewer at once.");
            }
            call.throwIfCancelled();
            running++;
        } finally {
            queue.remove(call);
            notifyAll();
        }
    }

    private synchronized void release() {
        running--;
        notifyAll();
    }

    private synchronized void wake() {
        notifyAll();
    }
}
