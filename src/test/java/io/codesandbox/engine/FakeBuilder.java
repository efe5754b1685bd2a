package io.codesandbox.engine;

import io.codesandbox.model.Additions;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxProfile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Counts the builds that it is asked for, and makes none. */
public class FakeBuilder implements ImageBuilder {
    public int builds;
    public Path editedDuringBuild;

    @Override
    public boolean build(BuiltInImage image, boolean evenIfCurrent, Listener listener) {
        return false;
    }

    @Override
    public void clearLeftovers() {}

    @Override
    public String addToToolbox(Additions additions, boolean evenIfCurrent, Consumer<String> progress) {
        if (editedDuringBuild != null) {
            try {
                Files.writeString(editedDuringBuild, "edited");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return "image:" + ++builds;
    }

    @Override
    public void removeEarlierAdditions(Additions current) {}

    @Override
    public void derive(SandboxProfile profile) {}
}
