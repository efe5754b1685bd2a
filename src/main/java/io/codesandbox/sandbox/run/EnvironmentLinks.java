package io.codesandbox.sandbox.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.PreparedImage;
import io.codesandbox.sandbox.container.Sandbox;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.support.Sizes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has a prepared image put node_modules and the project's build products in the workspace. */
public final class EnvironmentLinks implements Supervisor.Output {
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final int MAX_BYTES = 4 * Sizes.MIB;

    private final ByteArrayOutputStream listed = new ByteArrayOutputStream();

    private EnvironmentLinks() {}

    /**
     * A path that an image has put in the workspace, as runtime/attach.py prints it.
     *
     * @param digest of the image's file; empty for a folder of links
     * @param kept whether the workspace had another file there, which has stayed
     */
    public record Product(String digest, boolean kept, String path) {}

    /** Replaces those of an earlier image's products that are unchanged. Returns this image's, unless it failed. */
    public static Optional<List<Product>> attach(Sandbox sandbox, List<Product> earlier, CallContext call) {
        String records = earlier.stream()
                .map(product -> product.digest() + "  " + product.path() + "\0")
                .collect(Collectors.joining());
        return run(sandbox, "--moved", records, call)
                .map(listed -> Stream.of(listed.split("\0", -1))
                        .map(record -> record.split(" ", 3))
                        .filter(fields -> fields.length == 3 && !fields[2].isEmpty())
                        .map(fields -> new Product(fields[0], !fields[1].isEmpty(), fields[2]))
                        .toList());
    }

    /** A fork has the workspace as it should be, and lacks only a link in /tmp. Returns whether that was made. */
    public static boolean attachFork(Sandbox sandbox, CallContext call) {
        return run(sandbox, "--forked", "", call).isPresent();
    }

    private static Optional<String> run(Sandbox sandbox, String option, String stdin, CallContext call) {
        EnvironmentLinks links = new EnvironmentLinks();
        ShellCommand command = new ShellCommand(
                PreparedImage.ATTACH + " " + option, PathRules.ANY_SPELLING.orRoot(".", "cwd"), Map.of());
        Supervisor.Exit exit = sandbox.supervisor()
                .run(Invocation.command(sandbox, command, Map.of()).program(stdin, LIMIT, MAX_BYTES), links, call);
        call.throwIfCancelled();
        return exit.ending() == Supervisor.Ending.EXITED && exit.code() == 0
                ? Optional.of(links.listed.toString(UTF_8))
                : Optional.empty();
    }

    @Override
    public void stdout(ByteBuffer bytes) {
        byte[] piece = new byte[Math.min(bytes.remaining(), MAX_BYTES - listed.size())];
        bytes.get(piece);
        listed.writeBytes(piece);
    }

    @Override
    public void stderr(ByteBuffer bytes) {}

    @Override
    public void pictures(ByteBuffer bytes) {}
}
