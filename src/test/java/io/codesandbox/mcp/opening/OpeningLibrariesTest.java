package io.codesandbox.mcp.opening;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.cli.Arguments;
import io.codesandbox.config.SettingsFingerprint;
import io.codesandbox.config.UserFolders;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.env.PropertySource;
import tools.jackson.core.JsonParser;

/** The first reply is quick only while no logger or object mapper is loaded for it. */
class OpeningLibrariesTest {
    /** What the server does up to its first reply. */
    public static final class FirstReply {
        private FirstReply() {}

        public static String from(Path file) throws IOException {
            List<String> flags =
                    Arguments.parse(List.of("--code-sandbox.pool-size=0")).settings();
            String fingerprint = SettingsFingerprint.of(flags, UserFolders.current(), new Properties())
                    .orElse("");
            ByteArrayOutputStream sent = new ByteArrayOutputStream();
            byte[] hello = (OpeningRequest.initialize("old", false) + "\n").getBytes(UTF_8);
            Opening.start(new ByteArrayInputStream(hello), sent, new KeptReplies(file))
                    .remainingInput()
                    .transferTo(OutputStream.nullOutputStream());
            return fingerprint + sent.toString(UTF_8);
        }
    }

    @Test
    void theHandshakeNeedsNoLoggerAndNoObjectMapper(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("replies/one");
        new KeptReplies(file).keep(List.of("old"), "new", request -> "\"kept\"", List.of());
        URL[] classPath = Stream.of(Opening.class, FirstReply.class, JsonParser.class, PropertySource.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);

        try (URLClassLoader bare = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
            Object reply = bare.loadClass(FirstReply.class.getName())
                    .getMethod("from", Path.class)
                    .invoke(null, file);

            assertThat(reply).asString().endsWith("\"result\":\"kept\"}\n");
        }
    }
}
