package io.codesandbox.engine.docker.discovery;

import static io.codesandbox.engine.EngineErrors.unavailable;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A place where an engine may answer.
 *
 * @param origin how it was found, in words that hold no host path
 * @param place its path or address, for doctor
 * @param address may start something first, and is empty where there is nothing to try
 * @param certificates the folder with ca.pem, cert.pem and key.pem, for TLS
 */
public record Endpoint(
        String origin,
        String place,
        Supplier<Optional<URI>> address,
        @Nullable Path certificates) {

    public static Endpoint socket(String origin, Path path) {
        return new Endpoint(
                origin, path.toString(), () -> Files.exists(path) ? Optional.of(unix(path)) : Optional.empty(), null);
    }

    /** docker-java retries a missing pipe for 10 s, so the pipe is tried here first. */
    static Endpoint pipe(String origin, String name) {
        String path = "//./pipe/" + name;
        return new Endpoint(
                origin,
                "pipe " + name,
                () -> isPresent(Path.of(path)) ? Optional.of(URI.create("npipe://" + path)) : Optional.empty(),
                null);
    }

    /** Tries to open the pipe, since the JDK cannot list Windows' pipes. A busy or forbidden pipe counts as present. */
    static boolean isPresent(Path pipe) {
        try {
            Files.newByteChannel(pipe, StandardOpenOption.READ, StandardOpenOption.WRITE)
                    .close();
            return true;
        } catch (IOException e) {
            return !(e instanceof NoSuchFileException);
        }
    }

    /** An address as DOCKER_HOST spells it. */
    static Endpoint parse(String origin, String host, @Nullable Path certificates) {
        try {
            if (host.startsWith("unix:///")) {
                return socket(origin, Path.of(host.substring("unix://".length())));
            }
            if (host.matches("npipe:/+\\./pipe/[\\w.-]+")) {
                return pipe(origin, host.substring(host.lastIndexOf('/') + 1));
            }
            URI uri = URI.create(host);
            if ("tcp".equals(uri.getScheme()) && uri.getHost() != null && uri.getPort() > 0) {
                return new Endpoint(origin, uri.getHost() + ":" + uri.getPort(), () -> Optional.of(uri), certificates);
            }
        } catch (IllegalArgumentException ignored) {
            // Refused below, like any other form.
        }
        throw unavailable(origin
                + " must be unix:///path, npipe:////./pipe/name or tcp://host:port. For ssh, forward the socket.");
    }

    static URI unix(Path path) {
        try {
            return new URI("unix", "", path.toString(), null, null);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
