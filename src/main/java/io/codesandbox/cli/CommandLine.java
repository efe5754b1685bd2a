package io.codesandbox.cli;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SettingException;
import io.codesandbox.config.UserFolders;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxProfile;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parsed command line.
 *
 * @param settings the {@code --name=value} arguments for Spring
 * @param packageWords what follows {@code packages}, less the settings
 * @param namedImages the images that were named after setup or doctor; empty if none was
 */
public record CommandLine(
        Action action,
        List<String> settings,
        List<String> packageWords,
        List<BuiltInImage> namedImages,
        @Nullable Path prefix,
        boolean rebuild,
        boolean json,
        boolean debug) {
    public static final String USAGE = """
            Disposable, offline, hardened containers for AI CLIs, over MCP.

            code-sandbox-mcp [options]        Serve MCP on stdin and stdout. An AI CLI runs this.
              --pass-through-env A,B            Let one-shot runs, and so the model, read these variables.
              --spring.profiles.active=NAME     agent, strict, workbench or dev.
              --code-sandbox.NAME=VALUE         Any setting; see docs/configuration.md.
              --debug                           Trace calls and engine steps on stderr; also for setup and doctor.

            code-sandbox-mcp setup [toolbox] [javascript] [python] [options]
                                              Build the images (all, or those named), install the launcher,
                                              run an example and print the lines that register the server.
              --prefix FOLDER                   Install in FOLDER/bin and FOLDER/share.
              --rebuild                         Build the images afresh even if they are current.

            code-sandbox-mcp doctor [toolbox] [javascript] [python] [options]
                                              Try every promise on real sandboxes of each profile (all, or
                                              those of the images named). Exits with 1 if a check fails.
              --json                            Print one JSON object.

            code-sandbox-mcp packages add|remove [--pip|--npm] NAME... [-r FILE]
            code-sandbox-mcp packages list
                                              Change the toolbox. Names are conda-forge's, with optional versions.
              --pip, --npm                      The names that follow are that registry's.
              -r FILE                           The packages of a requirements.txt or a package.json.

            code-sandbox-mcp --help | --version""";

    /** What the user asked for. */
    public enum Action {
        SERVE,
        SETUP,
        DOCTOR,
        PACKAGES,
        HELP,
        VERSION
    }

    public static CommandLine parse(List<String> arguments) {
        if (arguments.contains("--help") || arguments.contains("-h") || arguments.contains("--version")) {
            return new CommandLine(
                    arguments.contains("--version") ? Action.VERSION : Action.HELP,
                    List.of(),
                    List.of(),
                    List.of(),
                    null,
                    false,
                    false,
                    false);
        }
        Deque<String> rest = new ArrayDeque<>(arguments);
        boolean setup = "setup".equals(rest.peek());
        boolean doctor = "doctor".equals(rest.peek());
        boolean packages = "packages".equals(rest.peek());
        if (setup || doctor || packages) {
            rest.pop();
        }
        List<String> packageWords = new ArrayList<>();
        List<String> settings = new ArrayList<>();
        List<String> passed = new ArrayList<>();
        Set<BuiltInImage> images = new LinkedHashSet<>();
        Path prefix = null;
        boolean rebuild = false;
        boolean json = false;
        boolean debug = false;
        while (!rest.isEmpty()) {
            String argument = rest.pop();
            String name = argument.split("=", 2)[0];
            if (name.equals("--pass-through-env")) {
                passed.add(value(argument, rest));
            } else if (setup && name.equals("--prefix")) {
                prefix = folder(value(argument, rest));
            } else if (setup && argument.equals("--rebuild")) {
                rebuild = true;
            } else if (doctor && argument.equals("--json")) {
                json = true;
            } else if ((setup || doctor) && BuiltInImage.named(argument).isPresent()) {
                images.add(BuiltInImage.named(argument).orElseThrow());
            } else if (name.matches("--(code-sandbox|spring|server|management|logging)\\.\\S+")) {
                settings.add(name + "=" + value(argument, rest));
            } else if (name.equals("--debug") || name.equals("--trace")) {
                debug = !argument.equals(name + "=false");
            } else if (packages) {
                packageWords.add(argument);
            } else {
                throw new SettingException("Unknown argument " + name + ". Run with --help to see the choices.");
            }
        }
        if (!passed.isEmpty()) {
            settings.add("--code-sandbox.pass-through-env=" + String.join(",", passed));
        }
        return new CommandLine(
                setup ? Action.SETUP : doctor ? Action.DOCTOR : packages ? Action.PACKAGES : Action.SERVE,
                settings,
                packageWords,
                List.copyOf(images),
                prefix,
                rebuild,
                json,
                debug);
    }

    /** The images that setup builds. */
    public List<BuiltInImage> images() {
        return namedImages.isEmpty() ? BuiltInImage.ALL : namedImages;
    }

    /** The profiles that doctor checks: all that the settings offer, or those of the images named, on offer or not. */
    public List<SandboxProfile> profilesToCheck(SandboxProfiles profiles) {
        if (namedImages.isEmpty()) {
            return profiles.all();
        }
        return Stream.concat(
                        profiles.all().stream().filter(this::isOfANamedImage),
                        namedImages.stream().map(profiles::builtIn))
                .distinct()
                .toList();
    }

    /** A custom image goes by its language. */
    private boolean isOfANamedImage(SandboxProfile profile) {
        return profile.image() instanceof BuiltInImage builtIn
                ? namedImages.contains(builtIn)
                : profile.languages().stream().map(BuiltInImage::of).anyMatch(namedImages::contains);
    }

    /** For setup and doctor, which need no web server even under the dev profile, and whose port may be taken. */
    public List<String> settingsWithoutWebServer() {
        return replace(settings, "--spring.main.web-application-type=none");
    }

    /** For setup's trial of the registration that it recommends. */
    public List<String> settingsUnderAgent() {
        return replace(settingsWithoutWebServer(), Registration.AGENT);
    }

    /** Spring would join two values of one name with a comma. */
    static List<String> replace(List<String> settings, String setting) {
        String key = setting.substring(0, setting.indexOf('=') + 1);
        return Stream.concat(settings.stream().filter(other -> !other.startsWith(key)), Stream.of(setting))
                .toList();
    }

    /** The value after "=", or else the next argument. */
    private static String value(String argument, Deque<String> rest) {
        if (argument.contains("=")) {
            return argument.substring(argument.indexOf('=') + 1);
        }
        if (rest.isEmpty() || rest.getFirst().startsWith("--")) {
            throw new SettingException(argument + " needs a value.");
        }
        return rest.pop();
    }

    private static Path folder(String text) {
        if (text.isBlank()) {
            throw new SettingException("--prefix needs a folder.");
        }
        // Shells leave "~" alone after "=".
        return Path.of(text.startsWith("~/") ? UserFolders.current().home() + text.substring(1) : text)
                .toAbsolutePath()
                .normalize();
    }
}
