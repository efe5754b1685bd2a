package io.codesandbox;

import io.codesandbox.cli.Arguments;
import io.codesandbox.config.review.StartupFailures;
import io.codesandbox.mcp.opening.KeptReplies;
import io.codesandbox.mcp.opening.Opening;
import io.codesandbox.mcp.transport.ParentProcess;
import io.codesandbox.support.StderrLogging;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;

/** The jar's entry point. Neither Spring nor picocli is loaded until it is needed. */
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
            Arguments arguments = Arguments.parse(List.of(args));
            if (arguments.debug()) {
                StderrLogging.startTrace();
            }
            return arguments.command().isEmpty() ? serve(arguments.settings()) : CommandWiring.run(arguments);
        } catch (RuntimeException | InterruptedException e) {
            LoggerFactory.getLogger(Main.class).debug("The command failed", e);
            StderrLogging.flush();
            System.err.println("code-sandbox-mcp: " + StartupFailures.explain(e));
            return 2;
        }
    }

    /** The opening starts before Application is loaded, since that brings in the logger. */
    private static int serve(List<String> settings) throws InterruptedException {
        BooleanSupplier parentGone = ParentProcess.watch();
        KeptReplies kept = KeptReplies.forThisStart(settings);
        Opening opening =
                Opening.start(new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out), kept);
        System.setOut(System.err);
        opening.awaitToolList();
        try {
            return Application.serve(settings, opening, kept, parentGone);
        } catch (RuntimeException e) {
            kept.forget();
            throw e;
        }
    }
}
