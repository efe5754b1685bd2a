package io.codesandbox.doctor;

import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.PodDifference;
import io.codesandbox.engine.Requirement;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The checks that start nothing, which the health endpoint shares. */
public final class Readiness {
    private final ContainerEngine engine;
    private final Inspector inspector;

    public Readiness(ContainerEngine engine, Inspector inspector) {
        this.engine = engine;
        this.inspector = inspector;
    }

    public Check engine() {
        try {
            return Check.pass("engine", engine.describe());
        } catch (SandboxException e) {
            return Check.refused("engine", e);
        }
    }

    /** Empty where access to the engine is all or nothing. */
    public Optional<Check> permissions() {
        try {
            List<Requirement> rights = inspector.permissions();
            List<String> faults =
                    Requirement.unmet(rights).stream().map("may not "::concat).toList();
            String sound = "may " + rights.stream().map(Requirement::what).collect(Collectors.joining(", "));
            String remedy = "Bind the Role of config/kubernetes/role.yaml to the server's account.";
            return rights.isEmpty() ? Optional.empty() : Optional.of(Check.of("permissions", faults, sound, remedy));
        } catch (SandboxException e) {
            return Optional.of(Check.refused("permissions", e));
        }
    }

    public Check image(SandboxProfile profile) {
        try {
            String id = engine.resolve(profile).id();
            return inspector.differences().contains(PodDifference.IMAGES)
                    ? Check.notCheckable("image", id + ", which only a node can find", "Starting a sandbox shows it.")
                    : Check.pass("image", profile.image().reference());
        } catch (SandboxException e) {
            return Check.refused("image", e);
        }
    }
}
