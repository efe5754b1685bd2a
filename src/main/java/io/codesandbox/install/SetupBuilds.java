package io.codesandbox.install;

import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.operator.Steps;
import io.codesandbox.support.FailureText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** Setup's builds. What the engine prints is kept out of sight unless one fails. */
final class SetupBuilds implements ImageBuilder.Listener {
    private static final int KEPT_LINES = 5000;

    private final ImageBuilder builder;
    private final Steps steps;
    private final Path logFile;
    private final Deque<String> detail = new ArrayDeque<>();

    SetupBuilds(ImageBuilder builder, Steps steps, Path logFile) {
        this.builder = builder;
        this.steps = steps;
        this.logFile = logFile;
    }

    void build(BuiltInImage image, boolean evenIfCurrent) {
        steps.begin("Image " + image.reference());
        try {
            steps.note(builder.build(image, evenIfCurrent, this) ? "built" : "is current");
        } catch (SandboxException e) {
            saveDetail();
            throw e;
        }
    }

    /** For an image that the settings do not use. Returns whether it is there. */
    boolean buildIfPossible(BuiltInImage image, boolean evenIfCurrent) {
        try {
            build(image, evenIfCurrent);
            return true;
        } catch (SandboxException e) {
            steps.note(FailureText.withCause(e));
            steps.note("Going on without it, since these settings do not use it.");
            return false;
        }
    }

    /** A custom image that is not there yet is no reason to leave the rest undone. */
    void derive(SandboxProfile profile) {
        steps.begin("Image " + profile.image().reference() + ", for profile " + profile.name());
        try {
            builder.derive(profile);
            steps.note("is ready");
        } catch (SandboxException e) {
            steps.note("is not ready: " + FailureText.describe(e));
        }
    }

    void clearLeftovers() {
        if (!detail.isEmpty()) {
            steps.begin("Clearing the builds' leftover layers");
            builder.clearLeftovers();
        }
    }

    @Override
    public void notice(String text) {
        steps.note(text);
    }

    @Override
    public synchronized void output(String line, boolean beginsAStep) {
        detail.add(line);
        if (detail.size() > KEPT_LINES) {
            detail.remove();
        }
        if (beginsAStep) {
            steps.passing(line);
        }
    }

    private synchronized void saveDetail() {
        steps.clear();
        if (detail.isEmpty()) {
            return;
        }
        try {
            Files.createDirectories(logFile.getParent());
            Files.write(logFile, detail);
            steps.note("failed. The build's output is in " + logFile);
        } catch (IOException e) {
            detail.forEach(steps::note);
        }
    }
}
