package io.codesandbox.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.codesandbox.model.Language;
import io.codesandbox.support.Sha256;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import tools.jackson.databind.json.JsonMapper;

/** The files of one image build, in memory. */
record BuildContext(Map<String, String> files) {
    private static final String DOCKERFILE = "Dockerfile";

    static BuildContext of(String dockerfile) {
        return new BuildContext(Map.of(DOCKERFILE, dockerfile));
    }

    /** A built-in image's files, from inside the jar. */
    static BuildContext of(Language language) {
        try {
            Map<String, String> files = new TreeMap<>();
            files.put(
                    DOCKERFILE, new ClassPathResource("containers/" + language.dockerfile()).getContentAsString(UTF_8));
            for (String folder : List.of("supervisor", "rootfs", "drivers")) {
                for (Resource file : new PathMatchingResourcePatternResolver()
                        .getResources("classpath:containers/" + folder + "/*")) {
                    if (file.isReadable()) {
                        files.put(folder + "/" + file.getFilename(), file.getContentAsString(UTF_8));
                    }
                }
            }
            return new BuildContext(files);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The Dockerfile's base images, by the build argument that names each. */
    Map<String, String> bases() {
        return Pattern.compile("(?m)^ARG (\\w+_IMAGE)=(\\S+)$")
                .matcher(requireNonNull(files.get(DOCKERFILE)))
                .results()
                .collect(Collectors.toMap(
                        match -> match.group(1), match -> match.group(2), (first, second) -> first, TreeMap::new));
    }

    String digest() {
        return Sha256.of(JsonMapper.shared().writeValueAsBytes(files));
    }

    byte[] tar() throws IOException {
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(archive)) {
            for (Map.Entry<String, String> file : files.entrySet()) {
                byte[] content = file.getValue().getBytes(UTF_8);
                TarArchiveEntry entry = new TarArchiveEntry(file.getKey());
                entry.setSize(content.length);
                entry.setModTime(0);
                tar.putArchiveEntry(entry);
                tar.write(content);
                tar.closeArchiveEntry();
            }
        }
        return archive.toByteArray();
    }
}
