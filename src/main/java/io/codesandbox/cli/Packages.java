package io.codesandbox.cli;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.PackageList;
import io.codesandbox.config.SettingException;
import io.codesandbox.config.UserFolders;
import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.model.AddedPackage;
import io.codesandbox.model.AddedPackage.Registry;
import io.codesandbox.model.SandboxException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code packages} command, with which the operator adds to the toolbox. No tool leads here. */
final class Packages {
    private static final Pattern NAME = Pattern.compile("@?[\\w./-]+");

    private final @Nullable ImageBuilder builder;
    private final UserFolders user;
    private final PrintStream out;
    private final Set<String> notes = new HashSet<>();

    /** {@code builder}: null for a cluster, which builds nothing. */
    Packages(@Nullable ImageBuilder builder, UserFolders user, PrintStream out) {
        this.builder = builder;
        this.user = user;
        this.out = out;
    }

    /** Returns the exit code. */
    int run(List<String> words) throws InterruptedException {
        PackageRequest request = PackageRequest.parse(words);
        if (request.verb() == PackageRequest.Verb.LIST) {
            return list();
        }
        if (builder == null) {
            throw new SettingException(
                    "A cluster builds no images. Add --code-sandbox.engine=docker or podman, push the image that this then names, and set code-sandbox.kubernetes.images.toolbox to it.");
        }
        boolean adding = request.verb() == PackageRequest.Verb.ADD;
        UnaryOperator<PackageList> change = adding ? addition(request) : removal(request);
        try {
            new ToolboxUpdate(builder, user, out).apply(change, false);
        } catch (SandboxException | IOException e) {
            System.err.println("packages failed: " + Commands.explain(e));
            System.err.println("The toolbox and its list are as they were.");
            return 1;
        }
        out.println((adding ? "Added." : "Removed.")
                + " New sandboxes have the change. Restart your AI CLI for the tool descriptions to show it.");
        return 0;
    }

    /** Only the packages go to stdout, so that it can be saved as a list. */
    private int list() {
        Path file = PackageList.fileIn(user.config());
        List<AddedPackage> packages = PackageList.read(file).packages();
        System.err.println((packages.isEmpty() ? "No packages are listed in " : "Listed in ") + file);
        packages.forEach(added -> out.println(added.line()));
        return 0;
    }

    private UnaryOperator<PackageList> addition(PackageRequest request) {
        List<AddedPackage> added = new ArrayList<>();
        for (PackageRequest.Named named : request.names()) {
            if (named.text().matches("(?i)(.*[/\\\\])?(requirements.*\\.txt|package\\.json)")) {
                throw new SettingException("To add what a file lists, put -r before its name.");
            }
            try {
                added.add(AddedPackage.parse(requireNonNullElse(named.registry(), Registry.CONDA), named.text()));
            } catch (IllegalArgumentException e) {
                throw new SettingException(e.getMessage()
                        + (named.registry() == null ? " For other registries, put --pip or --npm first." : ""));
            }
        }
        request.files().forEach(file -> added.addAll(DependencyFile.read(file, this::noteOnce)));
        return list -> list.with(added);
    }

    private UnaryOperator<PackageList> removal(PackageRequest request) {
        List<AddedPackage> inFiles = request.files().stream()
                .flatMap(file -> DependencyFile.read(file, note -> {}).stream())
                .toList();
        return list -> {
            List<AddedPackage> removed = new ArrayList<>();
            request.names().forEach(named -> removed.addAll(find(named, list)));
            list.packages().stream()
                    .filter(listed -> inFiles.stream().anyMatch(listed::isSamePackage))
                    .forEach(removed::add);
            if (removed.isEmpty()) {
                throw new SettingException("None of those packages is in the list.");
            }
            return list.without(removed);
        };
    }

    /** With no flag, a name is looked for under every registry. A version after it is ignored. */
    private static List<AddedPackage> find(PackageRequest.Named named, PackageList list) {
        Matcher start = NAME.matcher(named.text());
        String name = start.lookingAt() ? start.group() : named.text();
        List<AddedPackage> found = list.packages().stream()
                .filter(listed ->
                        listed.isNamed(name) && (named.registry() == null || named.registry() == listed.registry()))
                .toList();
        if (found.isEmpty()) {
            throw new SettingException(AddedPackage.quote(name)
                    + " is not among the added packages, and built-in ones stay. See: code-sandbox-mcp packages list");
        }
        List<AddedPackage> fromConda = found.stream()
                .filter(listed -> listed.registry() == Registry.CONDA)
                .toList();
        if (fromConda.isEmpty() && !found.stream().allMatch(found.get(0)::isSamePackage)) {
            throw new SettingException(name + " is listed for both pip and npm. Put --pip or --npm before it.");
        }
        return fromConda.isEmpty() ? found : fromConda;
    }

    private void noteOnce(String note) {
        if (notes.add(note)) {
            out.println(note);
        }
    }
}
