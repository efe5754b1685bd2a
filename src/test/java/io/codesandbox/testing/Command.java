package io.codesandbox.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A finished process. */
public record Command(int exitCode, String stdout, String stderr) {
    public static Command run(String... command) {
        return run(new ProcessBuilder(command));
    }

    public static Command run(ProcessBuilder builder) {
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            CompletableFuture<String> stdout = drain(process.getInputStream());
            CompletableFuture<String> stderr = drain(process.getErrorStream());
            if (!process.waitFor(15, TimeUnit.MINUTES)) {
                process.destroyForcibly();
                throw new AssertionError("still running: " + builder.command());
            }
            return new Command(process.exitValue(), stdout.join(), stderr.join());
        } catch (IOException e) {
            return new Command(127, "", e.toString());
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static CompletableFuture<String> drain(InputStream stream) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return new String(stream.readAllBytes(), UTF_8);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                work -> Threads.start("drain", work));
    }

    /** Its stdout, once it is seen to have succeeded. */
    public String succeeded() {
        assertThat(exitCode).as("%s%n%s", stdout, stderr).isZero();
        return stdout;
    }
}
