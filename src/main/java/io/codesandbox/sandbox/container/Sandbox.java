package io.codesandbox.sandbox.container;

import io.codesandbox.config.Policies;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.supervisor.Supervisor;
import java.time.Instant;
import java.util.Map;

/** A running container and the line to its supervisor. */
public record Sandbox(
        String name,
        SandboxProfile profile,
        Supervisor supervisor,
        Map<String, String> environment,
        Policies.Output output,
        Instant expiresAt) {
    Sandbox endingAt(Instant end) {
        return new Sandbox(name, profile, supervisor, environment, output, end);
    }

    /** {@code other}: a profile of the same image and limits. */
    public Sandbox as(SandboxProfile other) {
        return new Sandbox(name, other, supervisor, environment, output, expiresAt);
    }

    @Override
    public String toString() {
        return "Sandbox";
    }
}
