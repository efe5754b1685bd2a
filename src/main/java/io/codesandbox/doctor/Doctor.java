package io.codesandbox.doctor;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.PodDifference;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.sandbox.DiagnosticSandbox;
import io.codesandbox.support.AwakeClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The {@code doctor} command: finds the engine, then tries every security promise on real sandboxes. */
public final class Doctor {
    private static final Duration ENDING_LIMIT = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final String REMOVE_IT = "Check that the engine is healthy. The next server removes what is left.";

    private final ContainerEngine engine;
    private final Inspector inspector;
    private final Map<String, String> labels;
    private final Readiness readiness;

    public Doctor(ContainerEngine engine, Inspector inspector, Map<String, String> labels) {
        this.engine = engine;
        this.inspector = inspector;
        this.labels = labels;
        this.readiness = new Readiness(engine, inspector);
    }

    /** All that the settings offer, or those of the images named, on offer or not. */
    public static List<SandboxProfile> profilesToCheck(List<BuiltInImage> named, SandboxProfiles profiles) {
        if (named.isEmpty()) {
            return profiles.all();
        }
        return Stream.concat(
                        profiles.all().stream().filter(profile -> isOfAnImage(profile, named)),
                        named.stream().map(profiles::builtIn))
                .distinct()
                .toList();
    }

    /** A custom image goes by its language. */
    private static boolean isOfAnImage(SandboxProfile profile, List<BuiltInImage> images) {
        return profile.image() instanceof BuiltInImage builtIn
                ? images.contains(builtIn)
                : profile.languages().stream().map(BuiltInImage::of).anyMatch(images::contains);
    }

    public void examine(List<SandboxProfile> profiles, Report report) throws InterruptedException {
        Check found = readiness.engine();
        report.places(inspector.places());
        Consumer<Check> general = check -> report.add(null, check);
        general.accept(found);
        if (found.failed()) {
            return;
        }
        readiness.permissions().ifPresent(general);
        SandboxProfile working = null;
        for (SandboxProfile profile : profiles) {
            if (examine(profile, check -> report.add(profile.name(), check))) {
                working = requireNonNullElse(working, profile);
            }
        }
        if (working != null) {
            general.accept(endsByItself(
                    "lost server", "when its connection was dropped", working, DiagnosticSandbox::abandon));
            general.accept(endsByItself(
                    "lifetime", "at its lifetime, while still attached", working, DiagnosticSandbox::expire));
        }
        report.differences(inspector.differences());
    }

    /** Returns whether a sandbox started. */
    private boolean examine(SandboxProfile profile, Consumer<Check> report) {
        Check image = readiness.image(profile);
        report.accept(image);
        if (image.failed()) {
            return false;
        }
        String name;
        try (DiagnosticSandbox sandbox = new DiagnosticSandbox(engine, labels, profile)) {
            name = sandbox.name();
            report.accept(Check.pass("start", "a sandbox started, and its supervisor answers"));
            new ProfileExamination(sandbox, profile, inspector).run(report);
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

    private Check endsByItself(String name, String when, SandboxProfile profile, Consumer<DiagnosticSandbox> cause)
            throws InterruptedException {
        boolean staysListed = inspector.differences().contains(PodDifference.REMOVAL);
        try (DiagnosticSandbox sandbox = new DiagnosticSandbox(engine, labels, profile)) {
            cause.accept(sandbox);
            long end = AwakeClock.nanoTime() + ENDING_LIMIT.toNanos();
            while (AwakeClock.nanoTime() - end < 0) {
                Optional<ContainerEngine.State> state = inspector.state(sandbox.name());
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
