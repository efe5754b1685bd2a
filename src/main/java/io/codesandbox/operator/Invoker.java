package io.codesandbox.operator;

import io.codesandbox.config.SettingException;
import io.codesandbox.config.UserFolders;
import io.codesandbox.config.review.StartupFailures;
import io.codesandbox.model.Additions;
import io.codesandbox.packages.PackageList;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The user who runs a command: their flags, folders and terminal. {@code source} starts Spring with some flags. */
public record Invoker(
        List<String> settings,
        Function<List<String>, Services> source,
        UserFolders folders,
        InputStream in,
        PrintStream out) {
    private static final int MAX_ANSWER = 100;

    public Services services() {
        return source.apply(Flags.withoutWebServer(settings));
    }

    /** Why the server would not start with these flags, such as too little memory for a profile's workspace. */
    public Optional<String> objection(List<String> flags) {
        try {
            source.apply(Flags.withoutWebServer(flags)).close();
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(StartupFailures.explain(e));
        }
    }

    /** Asks whether to go on. Anything but a yes, such as the end of the input, is a no. */
    public boolean agrees() throws IOException {
        out.print("Go on? [y/N] ");
        out.flush();
        StringBuilder answer = new StringBuilder();
        for (int next = in.read(); next != -1 && next != '\n' && answer.length() < MAX_ANSWER; next = in.read()) {
            answer.append((char) next);
        }
        return answer.toString().strip().matches("(?i)y(es)?");
    }

    /** A folder that they named with --prefix. */
    public Path prefix(String text) {
        if (text.isBlank()) {
            throw new SettingException("--prefix needs a folder.");
        }
        // Shells leave "~" alone after "=".
        return Path.of(text.startsWith("~/") ? folders.home() + text.substring(1) : text)
                .toAbsolutePath()
                .normalize();
    }

    /** What their package list adds to the toolbox. */
    public Additions additions() {
        return PackageList.of(folders).additions();
    }
}
