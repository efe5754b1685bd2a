package io.codesandbox.install;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The script that clients run. It names the Java that installed it, because clients drop JAVA_HOME. */
public final class Launcher {
    /** A quick start and a small footprint. The JVM's own messages go to stderr, since stdout is the protocol. */
    static final List<String> JVM_FLAGS = List.of(
            "-Xlog:disable",
            "-Xlog:all=warning,cds*=off:stderr",
            "-XX:+DisplayVMOutputToStderr",
            "-XX:TieredStopAtLevel=1",
            // A transfer's code is compiled sooner. What runs once per folder would otherwise wait for a third import.
            // With all of the server's code so marked, the compiler slows a conversation's first thirty calls.
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=CompileThresholdScaling,io.codesandbox.sandbox.transfer.*::*,0.1",
            "-XX:CompileCommand=CompileThresholdScaling,io.codesandbox.project.*::*,0.1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            // The space for new objects starts small, since an idle server holds all of it. It grows with the rest
            // of the heap once a large project or transfer has come, so that such work is paused less often.
            "-Xms48m",
            "-XX:NewSize=16m",
            "-XX:MaxNewSize=64m",
            "-XX:NewRatio=1",
            "-Xmx768m");

    /**
     * Clients drop LANG, or it names a locale that is not installed. The JVM then falls back on POSIX, where it cannot
     * open a file whose name is not ASCII. Output with a space in it is an error from {@code locale} or the shell.
     */
    private static final String LOCALE =
            "case $(locale charmap 2>&1) in *' '* | ANSI* | *ASCII | '') export LC_ALL=C.UTF-8 ;; esac\n";

    /**
     * The variable keeps cmd from looking in the working directory for chcp or for a kubeconfig's credential plug-in.
     * chcp selects UTF-8, in which the script is written.
     */
    private static final String WINDOWS_START =
            "@echo off\r\nsetlocal\r\nset NoDefaultCurrentDirectoryInExePath=1\r\nchcp 65001 >nul <nul\r\n";

    /** Every JVM obeys these. They are set for the user's own programs, and a second collector would stop this one. */
    static final List<String> OTHER_PROGRAMS_OPTIONS =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    /** The JVM reads _JAVA_OPTIONS last, so the user's options for this server win over {@link #JVM_FLAGS}. */
    private static final String OPTIONS = "unset " + String.join(" ", OTHER_PROGRAMS_OPTIONS)
            + "\n[ -z \"$CODE_SANDBOX_JAVA_OPTIONS\" ] || export _JAVA_OPTIONS=\"$CODE_SANDBOX_JAVA_OPTIONS\"\n";

    private static final String WINDOWS_OPTIONS =
            "set JAVA_TOOL_OPTIONS=\r\nset JDK_JAVA_OPTIONS=\r\nset \"_JAVA_OPTIONS=%CODE_SANDBOX_JAVA_OPTIONS%\"\r\n";

    private Launcher() {}

    /** JDK 25's AOT cache holds more than a class-data archive. The JVM passes over either if it is stale or missing. */
    static String archiveFlag(boolean writing) {
        if (Runtime.version().feature() >= 25) {
            return writing ? "-XX:AOTCacheOutput=" : "-XX:AOTCache=";
        }
        return writing ? "-XX:ArchiveClassesAtExit=" : "-XX:SharedArchiveFile=";
    }

    public static String script(Path java, Path archive, Path jar, boolean windows) {
        List<String> words = new ArrayList<>(List.of(java.toString()));
        words.addAll(JVM_FLAGS);
        words.addAll(List.of(archiveFlag(false) + archive, "-jar", jar.toString()));
        if (windows) {
            return words.stream()
                    .map(word -> '"' + word.replace("%", "%%") + '"')
                    .collect(Collectors.joining(" ", WINDOWS_START + WINDOWS_OPTIONS, " %*\r\n"));
        }
        return words.stream()
                .map(Launcher::quoteForShell)
                .collect(Collectors.joining(" ", "#!/bin/sh\n" + LOCALE + OPTIONS + "exec ", " \"$@\"\n"));
    }

    /** The command that starts the launcher. Windows runs a .cmd file only through cmd. */
    static List<String> command(Path launcher, boolean windows) {
        return windows ? List.of("cmd", "/c", launcher.toString()) : List.of(launcher.toString());
    }

    static String quoteForShell(String word) {
        return word.matches("[\\w/.:=+,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
