package io.codesandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Runs the JavaScript drivers' own tests, which need Node and no container. */
@EnabledOnOs(OS.LINUX)
class JavaScriptDriversIT {
    private static final int NO_NODE = 3;

    @Test
    void theirTestsPass() throws IOException {
        Command node = Command.run("src/test/rigs/find-node", "target/node");
        if (node.exitCode() == NO_NODE) {
            assertThat(System.getenv("CI")).as(node.stderr()).isNullOrEmpty();
            Assumptions.abort(node.stderr());
        }
        List<String> command = new ArrayList<>(List.of(node.succeeded().strip(), "--test", "--test-reporter=tap"));
        try (Stream<Path> files = Files.list(Path.of("src/test/javascript"))) {
            files.map(Path::toString).filter(file -> file.endsWith(".test.cjs")).forEach(command::add);
        }

        assertThat(Command.run(command.toArray(String[]::new)).succeeded()).containsPattern("# pass [1-9]");
    }
}
