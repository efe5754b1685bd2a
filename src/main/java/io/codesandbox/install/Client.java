package io.codesandbox.install;

import io.codesandbox.config.SettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** An AI CLI, and its own commands that register the server for this user and remove it. */
public enum Client {
    CODEX,
    CLAUDE,
    GEMINI;

    static final String SERVER_NAME = "code-sandbox";

    public static Client named(String name) {
        return Stream.of(values())
                .filter(client -> client.program().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new SettingException("--client takes codex, claude or gemini."));
    }

    String program() {
        return name().toLowerCase(Locale.ROOT);
    }

    List<String> adding(List<String> serverCommand) {
        List<String> words = about("add");
        if (this != GEMINI) {
            words.add("--");
        }
        words.addAll(serverCommand);
        return words;
    }

    List<String> removing() {
        return about("remove");
    }

    private List<String> about(String verb) {
        List<String> words = new ArrayList<>(List.of(program(), "mcp", verb));
        words.addAll(this == CODEX ? List.of() : List.of("--scope", "user"));
        words.add(SERVER_NAME);
        return words;
    }
}
