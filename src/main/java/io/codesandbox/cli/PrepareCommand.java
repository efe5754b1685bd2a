package io.codesandbox.cli;

import io.codesandbox.config.SettingException;
import io.codesandbox.environment.Plan;
import io.codesandbox.environment.Preparation;
import io.codesandbox.environment.Progress;
import io.codesandbox.model.SandboxException;
import io.codesandbox.operator.Invoker;
import io.codesandbox.operator.Services;
import io.codesandbox.operator.Steps;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "prepare",
        sortOptions = false,
        description = {
            "Install what a project declares into an image for its folder.",
            "It shows its plan and asks first. Install scripts run offline."
        })
final class PrepareCommand implements Subcommand {

    @Parameters(arity = "0..1", paramLabel = "FOLDER", description = "The project; by default the current folder.")
    String folderText = ".";

    @Option(
            names = "--with",
            split = ",",
            paramLabel = "NAME",
            description = "Python groups and extras besides those for tests and development. Later runs keep them.")
    @Nullable
    List<String> groups;

    @Option(names = "--online-scripts", description = "Let packages' code run with your network.")
    boolean onlineScripts;

    @Option(
            names = "--tag",
            paramLabel = "NAME",
            description = "Give the image this name too, to push it to a cluster.")
    @Nullable
    String tag;

    @Option(names = "--rebuild", description = "Install anew, even if no manifest has changed.")
    boolean rebuild;

    @Option(names = "--remove", description = "Remove the folder's image.")
    boolean remove;

    @Option(names = "--verbose", description = "Show all that the installers print.")
    boolean verbose;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    boolean yes;

    @Override
    public int run(Invoker invoker) throws IOException {
        if (tag != null && !tag.matches("[a-z0-9][a-z0-9._-]*(:\\d+)?(/[a-z0-9][a-z0-9._-]*)*(:\\w[\\w.-]{0,127})?")) {
            throw new SettingException("--tag must be an image's name, such as registry.example.com/team/shop:1.");
        }
        try (Services services = invoker.services()) {
            Preparation preparation = services.preparation();
            if (preparation == null) {
                throw new SettingException(
                        "A cluster builds no images. Add --code-sandbox.engine=docker or podman and --tag NAME, push that image, and set code-sandbox.kubernetes.images.project to it.");
            }
            Path folder = Path.of(folderText).toAbsolutePath().normalize();
            return (remove ? remove(invoker, preparation, folder) : prepare(invoker, preparation, folder)) ? 0 : 1;
        }
    }

    private boolean prepare(Invoker invoker, Preparation preparation, Path folder) throws IOException {
        PrintStream out = invoker.out();
        Plan plan = preparation.plan(folder, groups, onlineScripts);
        if (!rebuild && preparation.isDone(plan)) {
            out.println("Nothing has changed since " + preparation.imageName(folder) + " was made.");
        } else {
            plan.describe().forEach(out::println);
            if (!agrees(invoker)) {
                return false;
            }
            Steps steps = new Steps(out);
            try {
                preparation.carryOut(plan, progress(steps));
            } catch (SandboxException e) {
                steps.clear();
                throw new IOException(Commands.explain(e) + "\nThe folder's image, if it has one, is as it was.", e);
            }
            steps.begin(
                    "Made " + preparation.imageName(folder) + ". The \"project\" sandbox has it from its next call.");
        }
        if (tag != null) {
            preparation.tag(folder, tag);
            out.println("It is also named " + tag + ".");
        }
        return true;
    }

    private boolean remove(Invoker invoker, Preparation preparation, Path folder) throws IOException {
        if (!preparation.hasImage(folder)) {
            invoker.out().println("That folder has no image.");
            return true;
        }
        invoker.out().println("This removes " + preparation.imageName(folder) + ".");
        if (!agrees(invoker)) {
            return false;
        }
        preparation.remove(folder);
        invoker.out().println("Removed.");
        return true;
    }

    private boolean agrees(Invoker invoker) throws IOException {
        boolean agreed = yes || invoker.agrees();
        if (!agreed) {
            invoker.out().println("Nothing was changed. In a script, add --yes.");
        }
        return agreed;
    }

    private Progress progress(Steps steps) {
        return new Progress() {
            @Override
            public void begin(String step) {
                steps.begin(step);
            }

            @Override
            public void note(String text) {
                steps.note(text);
            }

            @Override
            public void output(String line) {
                if (verbose) {
                    steps.note(line);
                } else {
                    steps.passing(line.strip());
                }
            }
        };
    }
}
