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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** From a jar and an engine to a server that is seen to work. */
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

    /** Returns the exit code. */
    public int run(CommandLine command) {
        UserFolders user = UserFolders.current();
        try {
            out.println("Engine: " + engine.describe());
            ImageBuilder images = builder;
            if (images == null) {
                out.println("Building no images: the cluster's nodes provide them");
            } else {
                command.images().forEach(image -> build(images, image, command.rebuild()));
                profiles.all().stream()
                        .filter(profile -> profile.image() instanceof CustomImage)
                        .forEach(profile -> derive(images, profile));
            }

            out.println("Installing the launcher");
            Path prefix = requireNonNullElse(command.prefix(), user.prefix());
            List<String> settings = command.settingsWithoutWebServer();
            Path launcher = new Installation(prefix, user.windows(), images == null, settings).install();
            out.println("  " + launcher);

            for (BuiltInImage image : imagesToTry(command)) {
                SetupExample example = new SetupExample(
                        Launcher.command(launcher, user.windows()),
                        image.hasShell() ? offeringToolbox(settings) : settings);
                out.println("Running a " + image.id() + " example through it, over MCP");
                example.run(image).lines().forEach(line -> out.println("  " + line));
            }
            out.println();
            out.println(Registration.lines(launcher, user.windows()));
            return 0;
        } catch (SandboxException e) {
            return fail(e.getMessage() + (e.getCause() == null ? "" : "\nCause: " + FailureText.describe(e)));
        } catch (IOException e) {
            return fail(
                    e.getClass().equals(IOException.class) ? String.valueOf(e.getMessage()) : "cannot install: " + e);
        }
    }

    /** A cluster may have only the images that the settings use. */
    private List<BuiltInImage> imagesToTry(CommandLine command) {
        return builder != null || !command.namedImages().isEmpty()
                ? command.images()
                : command.images().stream()
                        .filter(image -> profiles.all().contains(profiles.builtIn(image)))
                        .toList();
    }

    private static List<String> offeringToolbox(List<String> settings) {
        String key = "--code-sandbox.default-profile=";
        return Stream.concat(
                        settings.stream().filter(setting -> !setting.startsWith(key)),
                        Stream.of(key + BuiltInImage.TOOLBOX.profileName()))
                .toList();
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

    private static int fail(String reason) {
        System.err.println("setup failed: " + reason);
        return 1;
    }
}
