package io.codesandbox.cli;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.doctor.Doctor;
import io.codesandbox.doctor.Report;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "doctor",
        description = {"Try every promise on real sandboxes of each profile.", "Exits with 1 if a check fails."})
final class DoctorCommand implements Subcommand {
    private final Invoker invoker;

    @Parameters(paramLabel = "IMAGE", description = "Check only the profiles of toolbox, javascript or python.")
    List<String> imageNames = new ArrayList<>();

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    DoctorCommand(Invoker invoker) {
        this.invoker = invoker;
    }

    @Override
    public int run() throws InterruptedException {
        List<BuiltInImage> named = Commands.images(imageNames);
        try (Services services = invoker.services()) {
            Report report = new Report(invoker.out(), json);
            new Doctor(services.engine(), services.inspector(), services.labels())
                    .examine(profilesToCheck(named, services.profiles()), report);
            return report.finish();
        }
    }

    /** All that the settings offer, or those of the images named, on offer or not. */
    static List<SandboxProfile> profilesToCheck(List<BuiltInImage> named, SandboxProfiles profiles) {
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
}
