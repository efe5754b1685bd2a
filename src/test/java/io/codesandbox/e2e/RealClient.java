package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.audit.AuditLines;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.TestEngine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** A user of a real client, with an empty home, no account and, where this machine allows it, no network. */
final class RealClient {
    static final boolean OFFLINE = Command.run("unshare", "--net", "true").exitCode() == 0;

    /** What src/test/rigs/clients/install made. */
    record Installed(Path folder, Path node) {
        String program(String name) {
            return folder.resolve("node_modules/.bin").resolve(name).toString();
        }
    }

    final Path home = TestEngine.scratch();
    final String launcher;
    /** For the server's entry, since clients drop these from their own environment. */
    final Map<String, String> serverVariables;

    final Map<String, String> clientVariables = new HashMap<>();
    private final Installed installed;
    private final Set<String> containersBefore;

    RealClient(Installed installed) {
        this.installed = installed;
        ProcessBuilder server = TestEngine.DOCKER.launcher();
        launcher = server.command().get(0);
        serverVariables = new HashMap<>(server.environment());
        serverVariables.keySet().removeIf(name -> !name.matches("DOCKER_.*|CODE_SANDBOX_.*|XDG_RUNTIME_DIR"));
        serverVariables.put(
                "CODE_SANDBOX_AUDIT_LOG", home.resolve("audit.jsonl").toString());
        clientVariables.put("HOME", home.toString());
        clientVariables.put("PATH", installed.node().getParent() + ":/usr/bin:/bin");
        containersBefore = TestEngine.DOCKER.containers();
    }

    /** Under CI a client that cannot be installed is a failure. Elsewhere its tests are skipped, and say so. */
    static Installed install(String name, String... packages) {
        TestEngine.DOCKER.require();
        Path folder = TestEngine.JAR.toAbsolutePath().resolveSibling(name);
        Command install = Command.run(
                Stream.concat(Stream.of("src/test/rigs/clients/install", folder.toString()), Stream.of(packages))
                        .toArray(String[]::new));
        if (install.exitCode() != 0) {
            assertThat(System.getenv("CI")).as(install.stderr()).isNullOrEmpty();
            System.err.println("\n*** CLIENT TESTS SKIPPED ***\n" + install.stderr());
            Assumptions.abort("the clients could not be installed");
        }
        return new Installed(folder, Path.of(install.stdout().strip()));
    }

    /** The server's variables, each after that flag. */
    List<String> variableFlags(String flag) {
        return serverVariables.entrySet().stream()
                .flatMap(variable -> Stream.of(flag, variable.getKey() + "=" + variable.getValue()))
                .toList();
    }

    /** Each part is a word or a list of them. */
    Command run(Object... parts) {
        List<String> command = new ArrayList<>(OFFLINE ? List.of("unshare", "--net") : List.of());
        for (Object part : parts) {
            (part instanceof List<?> words ? words : List.of(part)).forEach(word -> command.add(word.toString()));
        }
        ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
        builder.environment().clear();
        builder.environment().putAll(clientVariables);
        return Command.run(builder);
    }

    Command script(String name, String... arguments) {
        return run(installed.node(), installed.folder().resolve(name), List.of(arguments));
    }

    /** The results of the audit log, in order. */
    List<String> audited() {
        return AuditLines.in(home.resolve("audit.jsonl")).stream()
                .map(line -> line.get("result").asString())
                .toList();
    }

    void assertNoContainerIsLeft() {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(TestEngine.DOCKER.containers()).isSubsetOf(containersBefore));
    }
}
