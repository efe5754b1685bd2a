package io.codesandbox.cli;

import io.codesandbox.config.SettingException;
import io.codesandbox.engine.ImageStore;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "prune",
        description = {
            "Remove this server's outdated, derived and leftover images.",
            "Current images, those in use and everybody else's stay. A derived image is made again when it is needed."
        })
final class PruneCommand implements Subcommand {
    private final Invoker invoker;

    PruneCommand(Invoker invoker) {
        this.invoker = invoker;
    }

    @Override
    public int run() {
        try (Services services = invoker.services()) {
            ImageStore store = services.store();
            if (store == null) {
                throw new SettingException(
                        "A cluster's nodes remove unused images themselves. For a local engine, add --code-sandbox.engine=docker or podman.");
            }
            List<ImageStore.Stored> dispensable = store.list(invoker.additions()).stream()
                    .filter(image -> image.standing().isDispensable())
                    .toList();
            if (dispensable.isEmpty()) {
                invoker.out().println("There is nothing to remove.");
            }
            ImageRemoval.remove(store, dispensable, invoker.out());
            return 0;
        }
    }
}
