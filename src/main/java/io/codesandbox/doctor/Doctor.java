package io.codesandbox.doctor;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.Difference;
import io.codesandbox.engine.Inspector;
import io.codesandbox.model.AwakeClock;
import io.codesandbox.model.Profile;
import io.codesandbox.model.SandboxException;
import io.codesandbox.sandbox.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds the engine, then tries every promise on real sandboxes. */
public final class Doctor {
    private static final Duration ENDING_LIMIT = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final String REMOVE_IT = "Check that the engine is healthy. The next server removes what is left.";

    private final ContainerEngine engine;
    private final Inspector inspector;
    private final SandboxProperties settings;
    private final Readiness readiness;

    public Doctor(ContainerEngine engine, Inspector inspector, SandboxProperties settings) {
        this.engine = engine;
        this.inspector = inspector;
        this.settings = settings;
        this.readiness = new Readiness(engine, inspector);
    }

    public void examine(List<Profile> profiles, Report report) throws InterruptedException {
        Check found = readiness.engine();
        report.places(inspector.places());
        Consumer<Check> general = check -> report.add(null, check);
        general.accept(found);
        if (found.failed()) {
            return;
        }
        readiness.permissions().ifPresent(general);
        Profile working = null;
        for (Profile profile : profiles) {
            if (examine(profile, check -> report.add(profile.name(), check))) {
                working = requireNonNullElse(working, profile);
            }
        }
        if (working != null) {
            general.accept(endsByItself("lost server", "when its connection was dropped", working, Trial::abandon));
            general.accept(endsByItself("lifetime", "at its lifetime, while still attached", working, Trial::expire));
        }
        report.differences(inspector.differences());
    }

    /** Returns whether a sandbox started. */
    private boolean examine(Profile profile, Consumer<Check> report) {
        Check image = readiness.image(profile);
        report.accept(image);
        if (image.failed()) {
            return false;
        }
        String name;
        try (Trial trial = new Trial(engine, settings, profile)) {
            name = trial.name();
            report.accept(Check.pass("start", "a sandbox started, and its supervisor answers"));
            new Examination(trial, profile, inspector).run(report);
        } catch (SandboxException e) {
            report.accept(Check.refused("start", e));
            return false;
        }
        try {
            boolean gone = inspector.state(name).isEmpty();
            report.accept(Check.of(
                    "removal", gone, gone ? "the container is gone" : "the container is still there", REMOVE_IT));
        } catch (SandboxException e) {
            report.accept(Check.refused("removal", e));
        }
        return true;
    }

    private Check endsByItself(String name, String when, Profile profile, Consumer<Trial> cause)
            throws InterruptedException {
        boolean staysListed = inspector.differences().contains(Difference.REMOVAL);
        try (Trial trial = new Trial(engine, settings, profile)) {
            cause.accept(trial);
            long end = AwakeClock.nanoTime() + ENDING_LIMIT.toNanos();
            while (AwakeClock.nanoTime() - end < 0) {
                Optional<ContainerEngine.State> state = inspector.state(trial.name());
                if (state.isEmpty() || (staysListed && state.orElseThrow() == ContainerEngine.State.STOPPED)) {
                    return Check.pass(name, "a sandbox " + (state.isEmpty() ? "removed itself " : "ended ") + when);
                }
                Thread.sleep(POLL.toMillis());
            }
            return Check.fail(name, "a sandbox did not go " + when, REMOVE_IT);
        } catch (SandboxException e) {
            return Check.refused(name, e);
        }
    }
}
