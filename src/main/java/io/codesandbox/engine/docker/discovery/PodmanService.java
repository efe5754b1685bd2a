package io.codesandbox.engine.docker.discovery;

import io.codesandbox.config.UserFolders;
import io.codesandbox.engine.docker.dialect.Hardening;
import io.codesandbox.support.AwakeClock;
import io.codesandbox.support.FailureText;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Podman's API on a private socket, for machines that have the program but run no service. */
public final class PodmanService implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(PodmanService.class);
    private static final Duration START_LIMIT = Duration.ofSeconds(15);

    /** The service lasts as long as this shell's stdin, so it ends even when the server is killed. */
    private static final String KEEPER = """
            "$1" ${3:+--runtime "$3"} system service --time=0 "unix://$2/podman.sock" </dev/null &
            service=$!
            trap '' HUP INT TERM
            exec 3<&0
            { read -r _ <&3; kill "$service"; } &
            wait "$service"
            rm -rf "$2"
            """;

    private final UserFolders user;
    private final String runtime;
    private volatile @Nullable Process keeper;
    private @Nullable Path socket;

    public PodmanService(UserFolders user, String runtime) {
        this.runtime = runtime;
        this.user = user;
    }

    public Endpoint endpoint() {
        return new Endpoint("the podman program", "", this::address, null);
    }

    private synchronized Optional<URI> address() {
        Process running = keeper;
        if (running != null && running.isAlive() && socket != null && Files.exists(socket)) {
            return Optional.of(Endpoint.unix(socket));
        }
        close();
        if (!System.getProperty("os.name", "").equals("Linux")) {
            return Optional.empty();
        }
        return Stream.concat(user.searchPath().stream(), Stream.of(Path.of("/usr/local/bin"), Path.of("/usr/bin")))
                .map(folder -> folder.resolve("podman"))
                .filter(Files::isExecutable)
                .findFirst()
                .flatMap(this::start);
    }

    private Optional<URI> start(Path program) {
        try {
            Path folder = Files.createTempDirectory("code-sandbox-"); // mode 0700
            Path path = folder.resolve("podman.sock");
            ProcessBuilder builder = new ProcessBuilder(
                            "/bin/sh", "-c", KEEPER, "sh", program.toString(), folder.toString(), runtime)
                    .directory(new File("/"))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD);
            builder.environment().putIfAbsent("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
            Path runtimeFolder = Endpoints.runtimeFolder(user, Path.of("/"));
            if (Files.isDirectory(runtimeFolder)) {
                builder.environment().put("XDG_RUNTIME_DIR", runtimeFolder.toString());
            }
            Process started = builder.start();
            keeper = started;
            socket = path;
            long end = AwakeClock.nanoTime() + START_LIMIT.toNanos();
            while (!Files.exists(path)) {
                if (started.waitFor(10, TimeUnit.MILLISECONDS) || AwakeClock.nanoTime() - end > 0) {
                    throw new IOException("it made no socket; run 'podman info' to see why");
                }
            }
            return Optional.of(Endpoint.unix(path));
        } catch (IOException | InterruptedException e) {
            log.warn("Podman's API service did not start: {}", FailureText.describe(e));
            close();
            if (!runtime.isEmpty()) {
                throw Hardening.unknownRuntime(); // Podman does not start with one that it cannot find
            }
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        Process running = keeper;
        keeper = null;
        if (running != null) {
            try {
                running.getOutputStream().close();
            } catch (IOException ignored) {
                // It has ended already.
            }
        }
    }
}
