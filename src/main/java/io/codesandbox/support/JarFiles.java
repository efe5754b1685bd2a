package io.codesandbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** The files that the jar carries. */
public final class JarFiles {
    private JarFiles() {}

    /** The files at any depth in a folder, by their paths from there. */
    public static Map<String, String> textsBelow(String folder) {
        Map<String, String> texts = new TreeMap<>();
        try {
            for (Resource file :
                    new PathMatchingResourcePatternResolver().getResources("classpath*:" + folder + "/**")) {
                if (file.isReadable()) {
                    String address = file.getURL().toString();
                    texts.put(
                            address.substring(address.lastIndexOf(folder + "/") + folder.length() + 1),
                            file.getContentAsString(UTF_8));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return texts;
    }

    public static String text(String path) {
        try (InputStream in = requireNonNull(JarFiles.class.getResourceAsStream("/" + path), path)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
