package io.codesandbox.sandbox;

import static io.codesandbox.model.Background.waitFor;

import io.codesandbox.model.CallContext;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** Prints "partial", then runs until it is told to end, its call is cancelled or its sandbox is closed. */
public final class HeldProgram implements FakeSupervisor.Script {
    private final CountDownLatch started = new CountDownLatch(1);
    private final CompletableFuture<Supervisor.Ending> ending = new CompletableFuture<>();

    public void awaitStart() {
        waitFor(started);
    }

    public void end(Supervisor.Ending how) {
        ending.complete(how);
    }

    @Override
    public Supervisor.Exit play(FakeSupervisor sandbox, Supervisor.Output output, CallContext call) {
        int printed = FakeSupervisor.print(output, "partial");
        call.onCancel(() -> end(Supervisor.Ending.CANCELLED));
        started.countDown();
        CompletableFuture.anyOf(ending, sandbox.closed).join();
        if (sandbox.closed.isDone()) {
            throw FakeSupervisor.fault(SupervisorException.Fault.GONE);
        }
        Supervisor.Ending how = ending.join();
        return new Supervisor.Exit(
                how,
                how == Supervisor.Ending.EXITED ? 0 : 137,
                true,
                Supervisor.Interpreter.NONE,
                1,
                printed,
                0,
                Set.of(),
                Set.of());
    }
}
