package io.codesandbox.supply;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.testing.TestEngine;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.springframework.util.DigestUtils;

/**
 * An image's regular files as the engine exports them, by path without the leading slash.
 *
 * @param binaries the programs and shared libraries
 * @param texts what is in etc and var folders
 */
record ImageFiles(Map<String, String> md5s, Set<String> binaries, Map<String, String> texts) {
    static ImageFiles of(TestEngine engine, String image) throws IOException {
        Path archive = TestEngine.scratch().resolve("image.tar");
        String container = engine.cli("create", "--network", "none", image).strip();
        try {
            engine.cli("export", "--output", archive.toString(), container);
            return read(archive);
        } finally {
            engine.cli("rm", container);
            Files.deleteIfExists(archive);
        }
    }

    private static ImageFiles read(Path archive) throws IOException {
        ImageFiles files = new ImageFiles(new TreeMap<>(), new TreeSet<>(), new TreeMap<>());
        try (var tar = new TarArchiveInputStream(new BufferedInputStream(Files.newInputStream(archive)), "UTF-8")) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                String path = entry.getName();
                if (entry.isLink()) {
                    files.md5s.put(path, files.md5s.get(entry.getLinkName()));
                } else if (entry.isFile() && !entry.isSymbolicLink()) {
                    byte[] content = tar.readAllBytes();
                    files.md5s.put(path, DigestUtils.md5DigestAsHex(content));
                    if (new String(content, 0, Math.min(4, content.length), ISO_8859_1).equals("\177ELF")) {
                        files.binaries.add(path);
                    } else if (path.matches("(.*/)?(etc|var)/.*")) {
                        files.texts.put(path, new String(content, UTF_8));
                    }
                }
            }
        }
        return files;
    }
}
