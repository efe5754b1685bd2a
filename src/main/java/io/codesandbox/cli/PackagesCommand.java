package io.codesandbox.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@link PackageRequest} reads the words, since their order matters. */
@Command(
        name = "packages",
        customSynopsis = {
            "code-sandbox-mcp packages add|remove [--pip|--npm] NAME... [-r FILE]",
            "       code-sandbox-mcp packages list"
        },
        description = {"Change what the toolbox holds.", "Names are conda-forge's, with optional versions."},
        footer = {
            "  --pip, --npm The names that follow are that registry's.",
            "  -r FILE      The packages of a requirements.txt or a package.json."
        })
final class PackagesCommand implements Subcommand {
    private final Invoker invoker;

    @Parameters(hidden = true)
    List<String> words = new ArrayList<>();

    PackagesCommand(Invoker invoker) {
        this.invoker = invoker;
    }

    @Override
    public int run() throws InterruptedException {
        try (Services services = invoker.services()) {
            return new Packages(services.builder(), invoker.folders(), invoker.out()).run(words);
        }
    }
}
