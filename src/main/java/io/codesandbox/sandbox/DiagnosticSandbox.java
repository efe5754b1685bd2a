package io.codesandbox.sandbox;

import io.codesandbox.config.Policies;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.sandbox.container.ConfinementCheck;
import io.codesandbox.sandbox.container.OwnedContainers;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.sandbox.container.SupervisorFailures;
import io.codesandbox.sandbox.run.CellVariables;
import io.codesandbox.sandbox.run.Invocation;
import io.codesandbox.sandbox.run.Run;
import io.codesandbox.sandbox.run.RunOptions;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorClient;
import io.codesandbox.supervisor.SupervisorException;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A sandbox for {@code doctor}: started and run as a session's is, but outside every session rule. */
public final class DiagnosticSandbox implements AutoCloseable {
    private static final Duration LIFETIME = Duration.ofMinutes(3);
    private static final RunOptions OPTIONS = new RunOptions(Duration.ofSeconds(45), "", 256 * Sizes.KIB);

    private final OwnedContainers containers;
    private final Sandbox sandbox;
    private List<ConfinementCheck.Shortfall> shortfalls = List.of();
    private InputStream output = InputStream.nullInputStream();

    public DiagnosticSandbox(ContainerEngine engine, Map<String, String> labels, SandboxProfile profile) {
        Supervisor.Connector connector = (from, to, connection) -> {
            output = from;
            return SupervisorClient.connector(SandboxConfiguration.SUPERVISOR_PATIENCE, Supervisor.Policy.LOCKED_DOWN)
                    .connect(from, to, connection);
        };
        this.containers =
                new OwnedContainers(engine, connector, labels, Policies.LOCKED_DOWN, "UTC", Clock.systemUTC());
        // Only the server's own probe runs here, so a sandbox that falls short is examined instead of refused.
        this.sandbox = containers.start(profile, LIFETIME, found -> shortfalls = found);
    }

    /** What would make the server refuse this sandbox. */
    public List<ConfinementCheck.Shortfall> shortfalls() {
        return shortfalls;
    }

    public String name() {
        return sandbox.name();
    }

    /** The names of the variables that programs are meant to get. */
    public Set<String> variables() {
        return sandbox.environment().keySet();
    }

    public RunResult run(List<String> argv) {
        Invocation command = new Invocation(
                Supervisor.Mode.FILE, null, argv, sandbox.environment(), "", Supervisor.Placement.inSlot(0));
        Run run = new Run(sandbox, command, OPTIONS, OPTIONS.shownBytes(), new CallContext());
        try {
            run.execute(OPTIONS.timeout(), CellVariables.NONE);
            return run.result(false);
        } catch (SupervisorException e) {
            throw SupervisorFailures.explain(e, true);
        }
    }

    /** Brings the end of its lifetime forward to now, and stays attached. */
    public void expire() {
        try {
            sandbox.supervisor().shortenLifetime(Duration.ofSeconds(1));
        } catch (SupervisorException e) {
            throw SupervisorFailures.explain(e, false);
        }
    }

    /** Drops the connection, as a killed server would: with the output closed first, no farewell is sent. */
    public void abandon() {
        try {
            output.close();
        } catch (IOException ignored) {
            // It is gone either way.
        }
        sandbox.supervisor().close();
    }

    @Override
    public void close() {
        containers.remove(sandbox.name());
    }
}
