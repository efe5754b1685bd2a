package io.codesandbox.support;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Logs the server's own messages to stderr, a line each. Libraries stay silent whatever the settings say: theirs quote
 * requests, container IDs and the attach stream. A throwable that is passed to a logger is shown without its messages.
 */
public final class StderrLogging extends ContextAwareBase implements Configurator {
    /** The key of the tool call's number in SLF4J's MDC. */
    public static final String CALL = "call";

    private static final String OWN_LOGGERS = "io.codesandbox";
    private static final int MAX_UNPRINTED_LINES = 10_000;
    private static final Duration FLUSH_LIMIT = Duration.ofMillis(100);

    /** Prints the trace, so that a client which leaves stderr unread loses lines, and does not stop the server. */
    private static volatile @Nullable Executor tracePrinter;

    /** Turns on the DEBUG lines, and gives every line its time. */
    public static void startTrace() {
        tracePrinter = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(MAX_UNPRINTED_LINES),
                Threads.named("log"),
                new ThreadPoolExecutor.DiscardOldestPolicy());
        ((LoggerContext) LoggerFactory.getILoggerFactory())
                .getLogger(OWN_LOGGERS)
                .setLevel(Level.DEBUG);
    }

    /** Gives the trace a moment to be printed, before the process ends. */
    public static void flush() {
        Executor printer = tracePrinter;
        if (printer != null) {
            CountDownLatch printed = new CountDownLatch(1);
            printer.execute(printed::countDown);
            try {
                AwakeClock.await(FLUSH_LIMIT, printed::await);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void print(ILoggingEvent event) {
        String start = "code-sandbox-mcp " + event.getLevel() + ": ";
        String text = event.getFormattedMessage()
                + (event.getThrowableProxy() instanceof ThrowableProxy proxy
                        ? ": " + FailureText.stack(proxy.getThrowable())
                        : "");
        Executor printer = tracePrinter;
        if (printer == null) {
            System.err.println(start + text);
            return;
        }
        String call = MDC.get(CALL);
        String line = start
                + Instant.ofEpochMilli(event.getTimeStamp())
                + (call == null ? " " : " [call " + call + "] ")
                + text;
        printer.execute(() -> System.err.println(line));
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        var appender = new UnsynchronizedAppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                print(event);
            }
        };
        appender.setContext(context);
        appender.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
        context.getLogger(OWN_LOGGERS).setLevel(Level.INFO);
        context.getLogger(OWN_LOGGERS).addAppender(appender);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }
}
