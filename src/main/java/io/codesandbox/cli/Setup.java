package io.codesandbox.cli;

import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.CustomImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The steps of {@code setup}. What it tries is what it then registers. */
final class Setup {
    private static final String GET_AGENT =
            "For the agent profile, with a shell and more libraries, run: code-sandbox-mcp setup ";

    private final Invoker invoker;
    private final Services services;
    private final List<BuiltInImage> named;
    private final Steps steps;
    private final boolean windows;
    private final List<BuiltInImage> unbuilt = new ArrayList<>();

    /** {@code named}: the images on the command line; none stands for all. */
    Setup(Invoker invoker, Services services, List<BuiltInImage> named) {
        this.invoker = invoker;
        this.services = services;
        this.named = named;
        this.steps = new Steps(invoker.out());
        this.windows = invoker.folders().windows();
    }

    /** Returns the launcher's path. */
    Path install(Path prefix, boolean rebuild, boolean keepCache) throws IOException, InterruptedException {
        ImageBuilder builder = services.builder();
        steps.begin("Engine: " + services.engine().describe());
        if (builder == null) {
            steps.begin("Building no images: the cluster's nodes provide them");
        } else {
            SetupBuilds builds =
                    new SetupBuilds(builder, steps, invoker.folders().state().resolve("setup.log"));
            for (BuiltInImage image : images()) {
                if (named.contains(image) || isOnOffer(image)) {
                    builds.build(image, rebuild);
                } else if (!builds.buildIfPossible(image, rebuild)) {
                    unbuilt.add(image);
                }
            }
            services.profiles().all().stream()
                    .filter(profile -> profile.image() instanceof CustomImage)
                    .forEach(builds::derive);
            if (!keepCache) {
                builds.clearLeftovers();
            }
        }
        steps.begin("Installing the launcher");
        Path launcher = new Installation(new Prefix(prefix, windows), builder == null, invoker.settings()).install();
        steps.note(launcher.toString());
        // After the launcher, since the user needs it to take a package that no longer builds off the list.
        if (builder != null && images().contains(BuiltInImage.TOOLBOX)) {
            new ToolboxUpdate(builder, invoker.folders(), invoker.out()).buildList(rebuild);
        }
        return launcher;
    }

    /** Prints the lines for the flags given. Where nothing chooses a Spring profile, those for agent come first. */
    void offerRegistrations(Path launcher) throws IOException, InterruptedException {
        List<String> underAgent = Arguments.replace(invoker.settings(), Arguments.AGENT);
        Optional<String> whyNotAgent = Optional.empty();
        List<Registration> offers = new ArrayList<>(List.of(asGiven(launcher)));
        if (!services.settings().choosesProfiles()) {
            whyNotAgent = imagesAtHand().contains(BuiltInImage.TOOLBOX)
                    ? invoker.source()
                            .objection(Arguments.withoutWebServer(underAgent))
                            .map(objection -> "The agent profile does not start with your settings: " + objection)
                    : Optional.of(GET_AGENT + "toolbox");
            if (whyNotAgent.isEmpty()) {
                offers.add(
                        0,
                        new Registration(
                                "For real work, with Python, Node and a shell in one sandbox",
                                launcher,
                                underAgent,
                                windows));
            }
        }
        tryOut(offers);
        steps.begin("Ready. Register the server with your AI CLI. Its sandboxes are always offline and isolated.");
        offers.forEach(offer -> invoker.out().printf("%n%s%n", offer.lines()));
        Stream.concat(whyNotAgent.stream(), cautions())
                .forEach(remark -> invoker.out().printf("%n%s%n", remark));
    }

    /** Returns whether all went well. {@code chosen}: none stands for each client that is installed. */
    boolean register(Path launcher, List<Client> chosen) throws IOException, InterruptedException {
        Registration registration = asGiven(launcher);
        tryOut(List.of(registration));
        Registrar registrar = new Registrar(invoker.folders());
        List<Client> clients = chosen.isEmpty() ? registrar.installed() : chosen;
        boolean registered = !clients.isEmpty();
        for (Client client : clients) {
            steps.begin("Registering with " + client.program());
            try {
                registrar.register(client, registration.command());
            } catch (IOException e) {
                steps.note("failed: " + e.getMessage());
                registered = false;
            }
        }
        if (registered) {
            steps.begin("Ready. Start your AI CLI, or restart it. Its sandboxes are always offline and isolated.");
        } else {
            steps.begin((clients.isEmpty() ? "None of codex, claude and gemini is on PATH." : "A registration failed.")
                    + " The server is installed; register it by hand.");
            invoker.out().printf("%n%s%n", registration.lines());
        }
        Stream.concat(
                        isLockedDown() ? Stream.of(GET_AGENT + "--register " + Arguments.AGENT) : Stream.empty(),
                        cautions())
                .forEach(remark -> invoker.out().printf("%n%s%n", remark));
        return registered;
    }

    private Registration asGiven(Path launcher) {
        return new Registration(
                isLockedDown() ? "Locked down, with one language in a sandbox and no shell" : "With your settings",
                launcher,
                invoker.settings(),
                windows);
    }

    private boolean isLockedDown() {
        return !services.settings().choosesProfiles() && !isOnOffer(BuiltInImage.TOOLBOX);
    }

    /** Runs an example in each image: the toolbox's through the first registration, and the others' through the last. */
    private void tryOut(List<Registration> offers) throws IOException, InterruptedException {
        for (BuiltInImage image : imagesAtHand()) {
            List<String> command = offers.get(offers.size() - 1).command();
            if (image.equals(BuiltInImage.TOOLBOX)) {
                if (offers.size() == 1 && !isOnOffer(image) && !named.contains(image)) {
                    continue;
                }
                command = Arguments.replace(
                        offers.get(0).command(), "--code-sandbox.default-profile=" + image.profileName());
            }
            steps.begin("Running a " + image.id() + " example through the launcher, over MCP");
            steps.note(new SetupExample(Arguments.withoutWebServer(command)).run(image));
        }
        Installation.rehearse(offers.stream().map(Registration::command).toList());
    }

    /** What would make the registered server differ from the one that was tried. */
    private Stream<String> cautions() {
        List<String> variables = Stream.concat(
                        services.settings().all().stream().flatMap(setting -> setting.variable().stream()),
                        Stream.of("DOCKER_HOST", "DOCKER_CONTEXT", "KUBECONFIG", "XDG_CONFIG_HOME")
                                .filter(invoker.folders().variables()::containsKey))
                .toList();
        Stream.Builder<String> cautions = Stream.builder();
        if (!variables.isEmpty()) {
            cautions.add("Variables are not part of a registration, and Codex does not pass them on: "
                    + String.join(", ", variables) + ". See docs/clients.md.");
        }
        if (services.settings().choosesProfiles()
                && services.profiles().named(null).image() instanceof BuiltInImage usual
                && !images().contains(usual)) {
            cautions.add("New sandboxes use the " + usual.id()
                    + " image. Unless it is built, run: code-sandbox-mcp setup " + usual.id());
        }
        return cautions.build();
    }

    private List<BuiltInImage> images() {
        return (named.isEmpty() ? BuiltInImage.ALL : named)
                .stream().filter(image -> !unbuilt.contains(image)).toList();
    }

    /** A cluster may have only the images that the settings use. */
    private List<BuiltInImage> imagesAtHand() {
        return services.builder() != null || !named.isEmpty()
                ? images()
                : images().stream().filter(this::isOnOffer).toList();
    }

    private boolean isOnOffer(BuiltInImage image) {
        return services.profiles().all().contains(services.profiles().builtIn(image));
    }
}
