package io.codesandbox.project;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Clients start a server wherever they were started themselves, which need not be a project. */
final class ProjectFolder {
    /** These, and all that is in them. */
    private static final Pattern SYSTEM_TREES = Pattern.compile(
            "(?:(?:/private)?/(?:etc|var/log|var/db)|/(?:proc|sys|dev|boot|system|library|applications|run(?!/media/))"
                    + "|(?:/usr(?:/local)?)?/(?:s?bin|lib(?:32|64|exec)?)|/usr(?:/local)?/(?:share|include|etc)"
                    + "|(?:[a-z]:|/mnt/[a-z])/(?:windows|program files(?: \\(x86\\))?|programdata))(?:/.*)?",
            Pattern.DOTALL);
    /** Only these themselves: projects do live in /var/www, /usr/src, /opt and /tmp. */
    private static final Pattern SYSTEM_FOLDERS = Pattern.compile(
            "(?:/private)?(?:/(?:usr(?:/local)?|var(?:/lib|/tmp|/cache|/spool)?|tmp|opt|srv|media|volumes|root|mnt(?:/[a-z])?))?"
                    + "|(?:/var|[a-z]:|/mnt/[a-z])?/(?:home|users)(?:/[^/]+)?");
    /** Where programs keep their settings and tokens, in the home folder. */
    private static final List<String> SETTINGS_FOLDERS = List.of(
            ".claude",
            ".codex",
            ".gemini",
            ".config",
            ".local/share",
            ".local/state",
            ".cache",
            "Library",
            "AppData/Roaming",
            "AppData/Local");

    private ProjectFolder() {}

    /** What the folder is instead, if it is no project. {@code folder}: a real path. */
    static Optional<String> objection(Path folder, Path home, SecretFiles secrets) {
        if (holds(folder, home)) {
            return Optional.of("the home folder, or above it");
        }
        String name = folder.toString().replace('\\', '/').toLowerCase(Locale.ROOT);
        if (folder.getParent() == null
                || SYSTEM_TREES.matcher(name).matches()
                || SYSTEM_FOLDERS.matcher(name).matches()) {
            return Optional.of("a system folder");
        }
        boolean secret = secrets.covers(folder)
                || SETTINGS_FOLDERS.stream().anyMatch(settings -> holds(folder, home.resolve(settings)));
        return secret ? Optional.of("a folder that " + Visibility.SECRET) : Optional.empty();
    }

    private static boolean holds(Path folder, Path other) {
        try {
            return other.startsWith(folder) || other.toRealPath().startsWith(folder);
        } catch (IOException absent) {
            return false;
        }
    }
}
