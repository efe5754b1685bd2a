package io.codesandbox.health;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.doctor.Check;
import io.codesandbox.doctor.Readiness;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.sandbox.SandboxService;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up when the engine answers and may be used, some profile has its image, and no removal is outstanding. */
final class SandboxHealth implements HealthIndicator {
    private final Readiness readiness;
    private final SandboxProfiles profiles;
    private final SandboxService sandboxes;

    SandboxHealth(Readiness readiness, SandboxProfiles profiles, SandboxService sandboxes) {
        this.readiness = readiness;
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
        Check engine = readiness.engine();
        Check access = engine.failed()
                ? engine
                : readiness.permissions().filter(Check::failed).orElse(engine);
        health.withDetail("engine", requireNonNullElse(access.remedy(), access.detail()));
        if (access.failed()) {
            return health.build();
        }
        Map<String, String> images = new LinkedHashMap<>();
        boolean usable = false;
        for (SandboxProfile profile : profiles.all()) {
            Check image = readiness.image(profile);
            usable |= !image.failed();
            images.put(
                    profile.name(),
                    switch (image.status()) {
                        case PASS -> "ready";
                        case NOT_CHECKABLE -> "not checkable";
                        case FAIL -> requireNonNull(image.remedy());
                    });
        }
        health.withDetail("images", images);
        return (usable && status.pendingRemovals() == 0 ? health.up() : health).build();
    }
}
