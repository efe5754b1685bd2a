package io.codesandbox.health;

import io.codesandbox.audit.AuditLog;
import io.codesandbox.sandbox.SandboxService;
import io.codesandbox.sandbox.SandboxService.Status;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Function;

/** The server's meters. Their tags are the audit log's fixed words, so a client cannot make them grow. */
final class SandboxMetrics implements MeterBinder {
    private static final double[] PERCENTILES = {0.5, 0.99};

    private final SandboxService sandboxes;
    private final AuditLog audit;

    SandboxMetrics(SandboxService sandboxes, AuditLog audit) {
        this.sandboxes = sandboxes;
        this.audit = audit;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        gauge(registry, "sandbox.sessions", "Open sessions", Status::sessions);
        gauge(registry, "sandbox.pool.spares", "Spare sandboxes that are ready", Status::spares);
        gauge(registry, "sandbox.removals.pending", "Containers whose removal failed so far", Status::pendingRemovals);
        audit.observe(call -> Timer.builder("sandbox.calls")
                .description("Tool calls and expiries")
                .tags("tool", call.tool(), "result", call.result())
                .publishPercentiles(PERCENTILES)
                .register(registry)
                .record(call.duration()));
    }

    private void gauge(MeterRegistry registry, String name, String description, Function<Status, Number> value) {
        Gauge.builder(name, () -> value.apply(sandboxes.status()))
                .description(description)
                .register(registry);
    }
}
