package io.codesandbox;

import io.codesandbox.cli.CommandLine;
import io.codesandbox.config.StartupFailures;
import io.codesandbox.config.Version;
import java.util.List;

/** The jar's entry point. {@code --help} and {@code --version} answer before Spring is loaded. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        // Spring would configure logging from settings; StderrLogging does it instead.
        System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
        System.exit(run(args));
    }

    private static int run(String[] args) {
        try {
            CommandLine command = CommandLine.parse(List.of(args));
            return switch (command.action()) {
                case HELP -> print(CommandLine.USAGE);
                case VERSION -> print("code-sandbox-mcp " + Version.current());
                case SETUP -> Application.setup(command);
                case DOCTOR -> Application.doctor(command);
                case SERVE -> Application.serve(command);
            };
        } catch (RuntimeException | InterruptedException e) {
            System.err.println("code-sandbox-mcp: " + StartupFailures.explain(e));
            return 2;
        }
    }

    private static int print(String text) {
        System.out.println(text);
        return 0;
    }
}
