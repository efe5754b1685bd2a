package io.codesandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.codesandbox.testing.Command;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Runs the Python drivers' own tests, which need no container, in this machine's Python. */
@EnabledOnOs(OS.LINUX)
class PythonDriversTest {
    @Test
    void theirUnitTestsPass() {
        boolean hasPython = Command.run("sh", "-c", "command -v python3").exitCode() == 0;
        assumeTrue(hasPython || "true".equals(System.getenv("CI")), "python3 is not installed");

        Command tests = Command.run("sh", "-c", "python3 -B -m unittest discover -s src/test/python 2>&1");

        assertThat(tests.stdout()).containsPattern("\nRan [1-9]\\d+ tests .*\n\nOK");
    }
}
