package io.codesandbox.cli;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.UserFolders;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.CustomImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.support.FailureText;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code setup} command: builds the images, installs the launcher, and tries an example in each image. */
public final class Setup {
    private final ContainerEngine engine;
    private final @Nullable ImageBuilder builder;
    private final SandboxProfiles profiles;
    private final PrintStream out;

    /** {@code builder}: null for a cluster, whose images the operator provides. */
    public Setup(ContainerEngine engine, @Nullable ImageBuilder builder, SandboxProfiles profiles, PrintStream out) {
        this.engine = engine;
        this.builder = builder;
        this.profiles = profiles;
        this.out = out;
    }

    /** Returns the exit code. {@code agentConflict}: why the user's settings rule out the agent profile, if they do. */
    public int run(CommandLine command, Optional<String> agentConflict) throws InterruptedException {
        UserFolders user = UserFolders.current();
        try {
            out.println("Engine: " + engine.describe());
            if (builder == null) {
                out.println("Building no images: the cluster's nodes provide them");
            } else {
                for (BuiltInImage image : command.images()) {
                    build(builder, image, command.rebuild());
                }
                for (SandboxProfile profile : profiles.all()) {
                    if (profile.image() instanceof CustomImage) {
                        derive(builder, profile);
                    }
                }
            }

            out.println("Installing the launcher");
            Path prefix = requireNonNullElse(command.prefix(), user.prefix());
            Path launcher = new Installation(
                            prefix, user.windows(), builder == null, command.settingsWithoutWebServer())
                    .install();
            out.println("  " + launcher);

            // After the launcher, since the user needs it to take a package that no longer builds off the list.
            if (builder != null && command.images().contains(BuiltInImage.TOOLBOX)) {
                new ToolboxUpdate(builder, user, out).buildList(command.rebuild());
            }
            List<BuiltInImage> tried = imagesToTry(command);
            for (BuiltInImage image : tried) {
                out.println("Running a " + image.id() + " example through it, over MCP");
                new SetupExample(
                                Launcher.command(launcher, user.windows()),
                                exampleSettings(image, command, agentConflict.isEmpty()))
                        .run(image)
                        .lines()
                        .forEach(line -> out.println("  " + line));
            }

            out.println();
            Optional<String> whyNotAgent = tried.contains(BuiltInImage.TOOLBOX)
                    ? agentConflict.map(conflict -> "The agent profile does not start with your settings: " + conflict)
                    : Optional.of(
                            "For the agent profile, with a shell and more libraries, run: code-sandbox-mcp setup toolbox");
            Installation.rehearse(Registration.commands(launcher, user.windows(), whyNotAgent.isEmpty()));
            out.println(Registration.lines(launcher, user.windows(), whyNotAgent.isEmpty()));
            whyNotAgent.ifPresent(reason -> out.println(System.lineSeparator() + reason));
            return 0;
        } catch (SandboxException | IOException e) {
            System.err.println("setup failed: " + explain(e));
            return 1;
        }
    }

    /** Words a failure for the terminal. This package throws a plain IOException only with a message for the user. */
    static String explain(Exception failure) {
        if (failure instanceof SandboxException) {
            return failure.getMessage()
                    + (failure.getCause() == null ? "" : "\nCause: " + FailureText.describe(failure));
        }
        return failure.getClass().equals(IOException.class)
                ? String.valueOf(failure.getMessage())
                : "cannot write: " + failure;
    }

    /** A cluster may have only the images that the settings use. */
    private List<BuiltInImage> imagesToTry(CommandLine command) {
        return builder != null || !command.namedImages().isEmpty()
                ? command.images()
                : command.images().stream()
                        .filter(image -> profiles.all().contains(profiles.builtIn(image)))
                        .toList();
    }

    private static List<String> exampleSettings(BuiltInImage image, CommandLine command, boolean underAgent) {
        if (!image.equals(BuiltInImage.TOOLBOX)) {
            return command.settingsWithoutWebServer();
        }
        return CommandLine.replace(
                underAgent ? command.settingsUnderAgent() : command.settingsWithoutWebServer(),
                "--code-sandbox.default-profile=" + image.profileName());
    }

    private void build(ImageBuilder images, BuiltInImage image, boolean rebuild) {
        out.println("Image " + image.reference());
        out.println(images.build(image, rebuild, step -> out.println("  " + step)) ? "  built" : "  is current");
    }

    /** A custom image that is not there yet is no reason to leave the rest undone. */
    private void derive(ImageBuilder images, SandboxProfile profile) {
        out.println("Image " + profile.image().reference() + ", for profile " + profile.name());
        try {
            images.derive(profile);
            out.println("  is ready");
        } catch (SandboxException e) {
            out.println("  is not ready: " + FailureText.describe(e));
        }
    }
}
