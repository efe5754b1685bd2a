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
import java.util.stream.Stream;

/** Has a prepared image put node_modules and the project's build products in the workspace. */
public final class EnvironmentLinks implements Supervisor.Output {
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final int MAX_BYTES = 4 * Sizes.MIB;

    private final ByteArrayOutputStream listed = new ByteArrayOutputStream();

    private EnvironmentLinks() {}

    /** Returns their paths, unless it failed. */
    public static Optional<List<String>> attach(Sandbox sandbox, CallContext call) {
        EnvironmentLinks links = new EnvironmentLinks();
        ShellCommand command =
                new ShellCommand(PreparedImage.ATTACH, PathRules.ANY_SPELLING.orRoot(".", "cwd"), Map.of());
        Supervisor.Exit exit = sandbox.supervisor()
                .run(Invocation.command(sandbox, command, Map.of()).program("", LIMIT, MAX_BYTES), links, call);
        call.throwIfCancelled();
        return exit.ending() == Supervisor.Ending.EXITED && exit.code() == 0
                ? Optional.of(Stream.of(links.listed.toString(UTF_8).split("\0", -1))
                        .filter(path -> !path.isEmpty())
                        .toList())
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
