package io.codesandbox.packages;

import io.codesandbox.config.UserFolders;
import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.model.Additions;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.AwakeClock;
import io.codesandbox.support.FailureText;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Keeps the package list and its image in step: the list is saved only once its image has been built. */
public final class ToolboxUpdate {
    private static final Duration LONGEST_WAIT = Duration.ofHours(1);

    private final ImageBuilder images;
    private final UserFolders user;
    private final PrintStream out;

    public ToolboxUpdate(ImageBuilder images, UserFolders user, PrintStream out) {
        this.images = images;
        this.user = user;
        this.out = out;
    }

    /** Builds the list as it stands, if there is one. */
    public void buildList(boolean evenIfCurrent) throws IOException, InterruptedException {
        if (Files.exists(PackageList.fileIn(user.config()))) {
            apply(UnaryOperator.identity(), evenIfCurrent);
        }
    }

    /** Commands take turns, so that each changes the list that the one before it saved. */
    @SuppressWarnings("try")
    public void apply(UnaryOperator<PackageList> change, boolean evenIfCurrent)
            throws IOException, InterruptedException {
        Path file = PackageList.fileIn(user.config());
        Path lockFile = Files.createDirectories(user.state()).resolve("packages.lock");
        try (FileChannel turns = FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                FileLock turn = awaitTurn(turns)) {
            PackageList before = PackageList.read(file);
            PackageList after = change.apply(before);
            build(after.additions(), evenIfCurrent);
            if (!PackageList.read(file).text().equals(before.text())) {
                throw new IOException(file + " was edited during the build. Run the command again.");
            }
            if (!after.text().equals(before.text())) {
                after.save();
            }
            tidy(after.additions());
        }
    }

    private void build(Additions additions, boolean evenIfCurrent) {
        if (!additions.isEmpty()) {
            Consumer<String> progress = line -> out.println("  " + line);
            out.println("Building the toolbox with the listed packages");
            if (images.build(BuiltInImage.TOOLBOX, false, progress::accept)) {
                images.clearLeftovers();
            }
            out.println("Image " + images.addToToolbox(additions, evenIfCurrent, progress));
        }
    }

    /** The change is made by now, so a failure here must not be reported as its failure. */
    private void tidy(Additions current) {
        try {
            images.removeEarlierAdditions(current);
        } catch (SandboxException e) {
            out.println("The earlier image could not be removed: " + FailureText.describe(e));
        }
    }

    private FileLock awaitTurn(FileChannel turns) throws IOException, InterruptedException {
        long end = AwakeClock.nanoTime() + LONGEST_WAIT.toNanos();
        FileLock turn = turns.tryLock();
        if (turn == null) {
            out.println("Waiting for another command that is changing the toolbox");
        }
        while (turn == null) {
            if (AwakeClock.nanoTime() - end > 0) {
                throw new IOException("Another command has been changing the toolbox for an hour.");
            }
            Thread.sleep(200);
            turn = turns.tryLock();
        }
        return turn;
    }
}
