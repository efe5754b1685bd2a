package io.codesandbox.cli;

import io.codesandbox.doctor.Doctor;
import io.codesandbox.doctor.Report;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.operator.Invoker;
import io.codesandbox.operator.Services;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "doctor",
        description = {"Try every promise on real sandboxes of each profile.", "Exits with 1 if a check fails."})
final class DoctorCommand implements Subcommand {

    @Parameters(paramLabel = "IMAGE", description = "Check only the profiles of toolbox, javascript or python.")
    List<String> imageNames = new ArrayList<>();

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Override
    public int run(Invoker invoker) throws InterruptedException {
        List<BuiltInImage> named = Commands.images(imageNames);
        try (Services services = invoker.services()) {
            Report report = new Report(invoker.out(), json);
            new Doctor(services.engine(), services.inspector(), services.labels())
                    .examine(Doctor.profilesToCheck(named, services.profiles()), report);
            return report.finish();
        }
    }
}
