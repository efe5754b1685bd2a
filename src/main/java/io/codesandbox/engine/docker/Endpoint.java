package io.codesandbox.engine.docker;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import java.io.File;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place where an engine may answer.
 *
 * @param origin how it was found, in words that hold no host path
 * @param place its path or address, for doctor
 * @param address may start something first, and is empty where there is nothing to try
 * @param certificates the folder with ca.pem, cert.pem and key.pem, for TLS
 */
record Endpoint(
        String origin,
        String place,
        Supplier<Optional<URI>> address,
        @Nullable Path certificates) {
    /** One with no fixed place. */
    Endpoint(String origin, Supplier<Optional<URI>> address, @Nullable Path certificates) {
        this(origin, "", address, certificates);
    }

    static Endpoint socket(String origin, Path path) {
        return new Endpoint(
                origin, path.toString(), () -> Files.exists(path) ? Optional.of(unix(path)) : Optional.empty(), null);
    }

    /** docker-java retries a missing pipe for 10 s. Listing the pipes, unlike opening one, uses up no connection. */
    static Endpoint pipe(String origin, String name) {
        return new Endpoint(
                origin,
                "pipe " + name,
                () -> Stream.ofNullable(new File("\\\\.\\pipe\\").list())
                                .flatMap(Arrays::stream)
                                .anyMatch(name::equals)
                        ? Optional.of(URI.create("npipe:////./pipe/" + name))
                        : Optional.empty(),
                null);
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
        throw new SandboxException(
                ErrorCode.CONTAINER_UNAVAILABLE,
                origin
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
