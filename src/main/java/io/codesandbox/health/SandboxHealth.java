package io.codesandbox.health;

import io.codesandbox.config.Profiles;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.model.Profile;
import io.codesandbox.model.SandboxException;
import io.codesandbox.sandbox.SandboxService;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up when the engine answers, some profile has its image, and no removal is outstanding. */
final class SandboxHealth implements HealthIndicator {
    private static final String READY = "ready";

    private final ContainerEngine engine;
    private final Profiles profiles;
    private final SandboxService sandboxes;

    SandboxHealth(ContainerEngine engine, Profiles profiles, SandboxService sandboxes) {
        this.engine = engine;
        this.profiles = profiles;
        this.sandboxes = sandboxes;
    }

    @Override
    public Health health() {
        SandboxService.Status status = sandboxes.status();
        Health.Builder health = Health.down()
                .withDetail("sessions", status.sessions())
                .withDetail("spares", status.spares())
                .withDetail("pendingRemovals", status.pendingRemovals());
        try {
            health.withDetail("engine", engine.describe());
        } catch (SandboxException e) {
            return health.withDetail("engine", e.getMessage()).build();
        }
        Map<String, String> images = new LinkedHashMap<>();
        profiles.all().forEach(profile -> images.put(profile.name(), imageState(profile)));
        health.withDetail("images", images);
        return (images.containsValue(READY) && status.pendingRemovals() == 0 ? health.up() : health).build();
    }

    private String imageState(Profile profile) {
        try {
            engine.resolve(profile);
            return READY;
        } catch (SandboxException e) {
            return e.getMessage();
        }
    }
}
