package io.codesandbox.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.config.UserFolders;
import io.codesandbox.support.AwakeClock;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Registers the server through a client's own command, so that no client's files are edited from here. */
final class Registrar {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int MAX_OUTPUT = 2000;

    /** Windows runs a .cmd file through cmd, which would act on these. */
    private static final Pattern SPECIAL_TO_CMD = Pattern.compile("[&|<>^%!\"\\r\\n]");

    private final UserFolders user;

    private record Outcome(boolean succeeded, String output) {}

    Registrar(UserFolders user) {
        this.user = user;
    }

    List<Client> installed() {
        return Stream.of(Client.values())
                .filter(client -> find(client.program()).isPresent())
                .toList();
    }

    /** Replaces an earlier entry of the same name. A failure's message is for the user. */
    void register(Client client, List<String> serverCommand) throws IOException, InterruptedException {
        Outcome added = run(client.adding(serverCommand));
        if (!added.succeeded()
                && added.output().contains("already exists")
                && run(client.removing()).succeeded()) {
            added = run(client.adding(serverCommand));
        }
        if (!added.succeeded()) {
            throw new IOException(added.output().isEmpty() ? client.program() + " gave no reason." : added.output());
        }
    }

    private Optional<Path> find(String program) {
        List<String> names = user.windows() ? List.of(program + ".exe", program + ".cmd") : List.of(program);
        return user.searchPath().stream()
                .flatMap(folder -> names.stream().map(folder::resolve))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    private Outcome run(List<String> words) throws IOException, InterruptedException {
        String program = words.get(0);
        List<String> command = new ArrayList<>(words);
        Path found = find(program).orElseThrow(() -> new IOException(program + " is not on PATH."));
        command.set(0, found.toString());
        if (command.get(0).endsWith(".cmd") && command.stream().anyMatch(SPECIAL_TO_CMD.asPredicate())) {
            throw new IOException("a path or a flag holds a character that cmd would act on.");
        }
        Path output = Files.createTempFile("code-sandbox-mcp", ".log");
        try {
            // Not in the working directory, from which a client may load a checkout's own settings.
            Process client = new ProcessBuilder(command)
                    .directory(user.home().toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            client.getOutputStream().close();
            if (!AwakeClock.await(PATIENCE, client::waitFor)) {
                client.destroyForcibly();
                throw new IOException(program + " did not finish in a minute.");
            }
            try (InputStream printed = Files.newInputStream(output)) {
                return new Outcome(client.exitValue() == 0, new String(printed.readNBytes(MAX_OUTPUT), UTF_8).strip());
            }
        } finally {
            FileSystemUtils.deleteRecursively(output.toFile());
        }
    }
}
