package io.codesandbox.cli;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.SettingsInForce;
import io.codesandbox.config.Version;
import io.codesandbox.engine.ImageStore;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.Json;
import io.codesandbox.support.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = {
            "Show the engine, the images, the running sandboxes and the settings in force.",
            "Exits with 1 if no engine answers."
        })
final class StatusCommand implements Subcommand {
    private final Invoker invoker;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    record Image(String name, String standing, long bytes) {}

    /**
     * @param engine null where it did not answer, and then {@code engineError} says why
     * @param sandboxes how many are running, by profile; spares count
     */
    record Status(
            String version,
            @Nullable String engine,
            @Nullable String engineError,
            List<Image> images,
            Map<String, Integer> sandboxes,
            List<SettingsInForce.Setting> settings) {}

    StatusCommand(Invoker invoker) {
        this.invoker = invoker;
    }

    @Override
    public int run() {
        Status status;
        try (Services services = invoker.services()) {
            status = gather(services);
        }
        if (json) {
            invoker.out().println(Json.RECORDS.writeValueAsString(status));
        } else {
            print(status);
        }
        return status.engine() == null ? 1 : 0;
    }

    private Status gather(Services services) {
        List<SettingsInForce.Setting> settings = services.settings().all();
        try {
            String engine = services.engine().describe();
            Map<String, Integer> sandboxes = new TreeMap<>();
            services.inspector().runningProfiles().forEach(profile -> sandboxes.merge(profile, 1, Integer::sum));
            ImageStore store = services.store();
            return new Status(
                    Version.current(), engine, null, store == null ? List.of() : images(store), sandboxes, settings);
        } catch (SandboxException e) {
            return new Status(Version.current(), null, e.getMessage(), List.of(), Map.of(), settings);
        }
    }

    private List<Image> images(ImageStore store) {
        List<Image> images = new ArrayList<>();
        store.list(invoker.additions())
                .forEach(image ->
                        images.add(new Image(image.name(), image.standing().word(), image.bytes())));
        for (BuiltInImage builtIn : BuiltInImage.ALL) {
            if (images.stream().noneMatch(image -> image.name().endsWith(builtIn.reference()))) {
                images.add(new Image(builtIn.reference(), "missing", 0));
            }
        }
        return images;
    }

    private void print(Status status) {
        invoker.out().println("code-sandbox-mcp " + status.version());
        invoker.out().println("Engine: " + requireNonNullElse(status.engine(), "none. " + status.engineError()));
        if (!status.images().isEmpty()) {
            long total = status.images().stream().mapToLong(Image::bytes).sum();
            table(
                    "Images, " + Sizes.onDisk(total) + " at most, since they may share layers",
                    status.images().stream()
                            .map(image -> List.of(image.name(), image.standing(), Sizes.onDisk(image.bytes()))));
        }
        if (status.engine() != null) {
            table(
                    "Running sandboxes, with spares",
                    status.sandboxes().entrySet().stream()
                            .map(count ->
                                    List.of(count.getKey(), count.getValue().toString())));
        }
        table(
                "Settings, and where each comes from",
                status.settings().stream()
                        .map(setting -> List.of(setting.name() + "=" + setting.value(), setting.source())));
    }

    private void table(String heading, Stream<List<String>> cells) {
        List<List<String>> rows = cells.toList();
        invoker.out().printf("%n%s:%s%n", heading, rows.isEmpty() ? " none" : "");
        int width = Math.min(
                60, rows.stream().mapToInt(row -> row.get(0).length()).max().orElse(1));
        for (List<String> row : rows) {
            String format = "  %-" + width + "s" + "  %-8s".repeat(row.size() - 1);
            invoker.out()
                    .println(format.formatted(row.toArray())
                            .replaceAll("\\p{Cc}", " ")
                            .stripTrailing());
        }
    }
}
