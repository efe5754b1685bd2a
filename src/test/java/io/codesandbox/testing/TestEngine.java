package io.codesandbox.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.Language;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real engine, with the packaged server set up against it. Its own command line is the independent witness. */
public enum TestEngine implements EngineUnderTest {
    DOCKER,
    PODMAN;

    public static final Path JAR = Path.of(System.getProperty("server.jar", "target/code-sandbox-mcp.jar"));
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final Path SCRATCH =
            JAR.toAbsolutePath().resolveSibling("it-" + ProcessHandle.current().pid());
    private static final Map<TestEngine, String> SET_UP = new EnumMap<>(TestEngine.class);

    /** Under CI a missing precondition is a failure. Elsewhere the test is skipped, and says so. */
    public static void require(boolean present, String what) {
        if (!present) {
            String reason = what + " is not available; containers/with-engine provides it";
            assertThat(System.getenv("CI")).as(reason).isNullOrEmpty();
            System.err.println("\n*** CONTAINER TESTS SKIPPED: " + reason + " ***\n");
            Assumptions.abort(reason);
        }
    }

    public static Path scratch() {
        try {
            return Files.createTempDirectory(Files.createDirectories(SCRATCH), "t");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String program() {
        return name().toLowerCase(Locale.ROOT);
    }

    public void require() {
        require(Command.run(program(), "info").exitCode() == 0, program());
    }

    /** Runs setup once, from a copy of the jar in an empty folder, and returns what it printed. */
    public synchronized String setUp() {
        if (!SET_UP.containsKey(this)) {
            require();
            // Test JVMs take turns, so that each image is built once.
            try (FileChannel turns = FileChannel.open(
                            JAR.resolveSibling(program() + "-setup.lock"),
                            StandardOpenOption.CREATE,
                            StandardOpenOption.WRITE);
                    FileLock turn = turns.lock()) {
                if (this == PODMAN && Command.run("docker", "info").exitCode() == 0) {
                    sharePythonImageWithPodman();
                }
                Path folder = scratch();
                Files.copy(JAR, folder.resolve("copy.jar"));
                SET_UP.put(
                        this,
                        Command.run(process(List.of(JAVA, "-jar", "copy.jar", "setup", "--prefix", prefix().toString()))
                                        .directory(folder.toFile()))
                                .succeeded());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return SET_UP.get(this);
    }

    public static Path prefix() {
        return SCRATCH.resolve("prefix");
    }

    @Override
    public ProcessBuilder launcher(String... arguments) {
        setUp();
        return process(
                Stream.concat(Stream.of(prefix().resolve("bin/code-sandbox-mcp").toString()), Arrays.stream(arguments))
                        .toList());
    }

    private ProcessBuilder process(List<String> command) {
        ProcessBuilder builder = EngineUnderTest.isolated(command);
        builder.environment().keySet().removeIf(name -> this == PODMAN && name.startsWith("DOCKER_"));
        builder.environment().put("CODE_SANDBOX_ENGINE", program());
        return builder;
    }

    /** Building the large image a second time would take minutes, and the small one tests the same steps. */
    private static void sharePythonImageWithPodman() {
        DOCKER.setUp();
        String image = Language.PYTHON.builtInImage();
        Path archive = scratch().resolve("image.tar");
        DOCKER.cli("save", "-o", archive.toString(), image);
        String loaded = PODMAN.cli("load", "-q", "-i", archive.toString());
        PODMAN.cli("tag", loaded.substring(loaded.lastIndexOf(' ') + 1).strip(), image);
        assertThat(archive.toFile().delete()).isTrue();
    }

    public String cli(String... arguments) {
        return Command.run(Stream.concat(Stream.of(program()), Arrays.stream(arguments))
                        .toArray(String[]::new))
                .succeeded();
    }

    @Override
    public Set<String> containers() {
        return cli("ps", "-aq", "--no-trunc", "--filter", "label=" + OWN_LABEL)
                .lines()
                .collect(Collectors.toSet());
    }

    @Override
    public boolean exists(String container) {
        return cli("ps", "-aq", "--no-trunc").contains(container);
    }

    @Override
    public JsonNode inspect(String container) {
        return JsonMapper.shared().readTree(cli("inspect", container)).get(0);
    }

    @Override
    public List<String> settings() {
        return List.of("code-sandbox.engine=" + program());
    }

    @Override
    public String requireRunning(String name) {
        JsonNode container = inspect(name);
        assertThat(container.at("/State/Running").asBoolean()).isTrue();
        return container.get("Id").asString();
    }

    @Override
    public void kill(String container) {
        cli("kill", container);
    }

    /** Builds a Dockerfile whose BASE argument defaults to a pinned image, on that stand-in where there is one. */
    public String build(String tag, Path dockerfile, String standIn) {
        List<String> arguments =
                new ArrayList<>(List.of("build", "--network", "host", "-t", tag, "-f", dockerfile.toString()));
        String base = "localhost/code-sandbox-mcp-stand-in-" + standIn;
        if (Command.run(program(), "image", "inspect", base).exitCode() == 0) {
            arguments.addAll(List.of("--build-arg", "BASE=" + base));
        }
        arguments.add(dockerfile.getParent().toString());
        cli(arguments.toArray(String[]::new));
        return tag;
    }
}
