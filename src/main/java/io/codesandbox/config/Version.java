package io.codesandbox.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The release that this jar is. */
public final class Version {
    private Version() {}

    public static String current() {
        try (InputStream in = requireNonNull(Version.class.getResourceAsStream("/version.txt"))) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
