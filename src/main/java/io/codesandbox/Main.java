package io.codesandbox;

import io.codesandbox.cli.CommandLine;
import io.codesandbox.config.StartupFailures;
import io.codesandbox.config.StderrLogging;
import io.codesandbox.config.Version;
import io.codesandbox.mcp.opening.KeptReplies;
import io.codesandbox.mcp.opening.Opening;
import io.codesandbox.mcp.transport.ParentProcess;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;

/** The jar's entry point. {@code --help} and {@code --version} answer before Spring is loaded. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        // Spring would configure logging from settings; StderrLogging does it instead.
        System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
        int exitCode = run(args);
        StderrLogging.flush();
        System.exit(exitCode);
    }

    private static int run(String[] args) {
        try {
            CommandLine command = CommandLine.parse(List.of(args));
            if (command.debug()) {
                StderrLogging.startTrace();
            }
            return switch (command.action()) {
                case HELP -> print(CommandLine.USAGE);
                case VERSION -> print("code-sandbox-mcp " + Version.current());
                case SETUP -> Application.setup(command);
                case DOCTOR -> Application.doctor(command);
                case PACKAGES -> Application.packages(command);
                case SERVE -> serve(command);
            };
        } catch (RuntimeException | InterruptedException e) {
            LoggerFactory.getLogger(Main.class).debug("The command failed", e);
            StderrLogging.flush();
            System.err.println("code-sandbox-mcp: " + StartupFailures.explain(e));
            return 2;
        }
    }

    /** The opening starts before Application is loaded, since that brings in the logger. */
    private static int serve(CommandLine command) throws InterruptedException {
        BooleanSupplier parentGone = ParentProcess.watch();
        KeptReplies kept = KeptReplies.forThisStart(command.settings());
        Opening opening =
                Opening.start(new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out), kept);
        System.setOut(System.err);
        opening.awaitToolList();
        try {
            return Application.serve(command, opening, kept, parentGone);
        } catch (RuntimeException e) {
            kept.forget();
            throw e;
        }
    }

    private static int print(String text) {
        System.out.println(text);
        return 0;
    }
}
