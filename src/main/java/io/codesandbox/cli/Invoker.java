package io.codesandbox.cli;

import io.codesandbox.config.PackageList;
import io.codesandbox.config.SettingException;
import io.codesandbox.config.UserFolders;
import io.codesandbox.model.Additions;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;

/** The user who runs a command: their settings' flags, their folders and their terminal. */
record Invoker(List<String> settings, Services.Source source, UserFolders folders, InputStream in, PrintStream out) {

    Services services() {
        return source.open(Arguments.withoutWebServer(settings));
    }

    /** A folder that they named with --prefix. */
    Path prefix(String text) {
        if (text.isBlank()) {
            throw new SettingException("--prefix needs a folder.");
        }
        // Shells leave "~" alone after "=".
        return Path.of(text.startsWith("~/") ? folders.home() + text.substring(1) : text)
                .toAbsolutePath()
                .normalize();
    }

    /** What their package list adds to the toolbox. */
    Additions additions() {
        return PackageList.read(PackageList.fileIn(folders.config())).additions();
    }
}
