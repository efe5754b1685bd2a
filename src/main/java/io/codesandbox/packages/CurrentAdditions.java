package io.codesandbox.packages;

import io.codesandbox.config.SettingException;
import io.codesandbox.model.Additions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the package list, so that a running server's new sandboxes have what the user has just added. */
final class CurrentAdditions implements Supplier<Additions> {
    private static final Logger log = LoggerFactory.getLogger(CurrentAdditions.class);

    private final Path file;
    private List<Object> seen = List.of();
    private @Nullable Additions lastRead;

    CurrentAdditions(Path file) {
        this.file = file;
    }

    /** A faulty list stops a server's start. Later it only leaves the last good one in use. */
    @Override
    public synchronized Additions get() {
        List<Object> stamp = stamp();
        if (lastRead != null && stamp.equals(seen)) {
            return lastRead;
        }
        seen = stamp;
        try {
            lastRead = PackageList.read(file).additions();
        } catch (SettingException e) {
            if (lastRead == null) {
                throw e;
            }
            log.warn(
                    "The package list has a fault, so its last change is ignored. To see it: code-sandbox-mcp packages list");
        }
        return lastRead;
    }

    /** Changes whenever the file does. */
    private List<Object> stamp() {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            return List.of(now.lastModifiedTime(), now.size(), String.valueOf(now.fileKey()));
        } catch (IOException e) {
            return List.of();
        }
    }
}
