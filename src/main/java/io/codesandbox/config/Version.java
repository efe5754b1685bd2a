package io.codesandbox.config;

import io.codesandbox.support.JarFiles;

/** The release that this jar is. */
public final class Version {
    private Version() {}

    public static String current() {
        return JarFiles.text("version.txt").strip();
    }
}
