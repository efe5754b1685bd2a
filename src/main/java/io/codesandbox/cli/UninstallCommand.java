package io.codesandbox.cli;

import io.codesandbox.config.UserFolders;
import io.codesandbox.engine.ImageStore;
import io.codesandbox.model.SandboxException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "uninstall",
        sortOptions = false,
        description = {
            "Remove the launcher, the installed server and its images.",
            "It lists them and asks first. Settings, the audit log and exports stay."
        })
final class UninstallCommand implements Subcommand {
    private static final int MAX_ANSWER = 100;

    private final Invoker invoker;
    private final PrintStream out;

    @Option(
            names = "--prefix",
            paramLabel = "FOLDER",
            description = "Where it was installed, if not where this command runs from or the default.")
    @Nullable
    String prefixText;

    @Option(names = "--keep-images", description = "Leave the engine alone.")
    boolean keepImages;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    boolean yes;

    UninstallCommand(Invoker invoker) {
        this.invoker = invoker;
        this.out = invoker.out();
    }

    @Override
    public int run() throws IOException {
        UserFolders user = invoker.folders();
        Prefix prefix = new Prefix(
                prefixText == null ? Prefix.ofThisProcess().orElseGet(user::prefix) : invoker.prefix(prefixText),
                user.windows());
        List<Path> files = new ArrayList<>(prefix.releases());
        if (prefix.hasOurLauncher()) {
            files.add(0, prefix.launcher());
        }
        if (files.isEmpty() && prefixText != null) {
            throw new IOException("nothing is installed in " + prefix.folder() + ", so nothing was removed.");
        }
        // The files go last, so that the command is still there if an image has to wait.
        if (!(keepImages ? confirm(files, List.of()) : confirmAndRemoveImages(files))) {
            return 1;
        }
        out.println("Settings stay in " + user.config() + ", and the audit log in " + user.state() + ".");
        out.println("To take the server out of your AI CLI:");
        Stream.of(Client.values()).forEach(client -> out.println("  " + String.join(" ", client.removing())));
        return removeFiles(files, prefix);
    }

    private boolean confirmAndRemoveImages(List<Path> files) throws IOException {
        try (Services services = invoker.services()) {
            ImageStore store = services.store();
            if (store == null) {
                return confirm(files, List.of());
            }
            List<ImageStore.Stored> images = store.list(invoker.additions());
            if (!confirm(files, images)) {
                return false;
            }
            if (!ImageRemoval.remove(store, images, out).isEmpty()) {
                throw new IOException(
                        "an image is in use, so the server stays installed. Close your AI CLIs and try again, or add --keep-images.");
            }
            return true;
        } catch (SandboxException e) {
            throw new IOException(Commands.explain(e) + "\nTo remove only the files, add --keep-images.", e);
        }
    }

    private boolean confirm(List<Path> files, List<ImageStore.Stored> images) throws IOException {
        if (files.isEmpty() && images.isEmpty()) {
            out.println("There is nothing to remove.");
            return true;
        }
        out.println("This removes:");
        Stream.concat(files.stream().map(Path::toString), images.stream().map(ImageRemoval::describe))
                .forEach(line -> out.println("  " + line));
        if (yes) {
            return true;
        }
        out.print("Go on? [y/N] ");
        out.flush();
        boolean agreed = answer().strip().matches("(?i)y(es)?");
        if (!agreed) {
            out.println("Nothing was removed. In a script, add --yes.");
        }
        return agreed;
    }

    private String answer() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = invoker.in().read();
                next != -1 && next != '\n' && line.length() < MAX_ANSWER;
                next = invoker.in().read()) {
            line.append((char) next);
        }
        return line.toString();
    }

    /** Windows cannot delete the files of a running program, such as this one. */
    private int removeFiles(List<Path> files, Prefix prefix) {
        int exitCode = 0;
        for (Path file : files) {
            if (FileSystemUtils.deleteRecursively(file.toFile())) {
                out.println("Removed " + file);
            } else {
                System.err.println("Could not remove " + file + ". Close your AI CLIs, then delete it.");
                exitCode = 1;
            }
        }
        var unused = prefix.releasesFolder().toFile().delete(); // only if it is empty
        return exitCode;
    }
}
