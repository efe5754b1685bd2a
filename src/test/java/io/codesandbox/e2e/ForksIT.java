package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What a fork carries, and what is left when it fails. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ForksIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    private Server server;

    @BeforeAll
    void startServer() {
        server = new Server(DOCKER, "--code-sandbox.max-sessions=3", "--code-sandbox.default-timeout=8");
    }

    @AfterAll
    void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    private static List<String> leftOut(JsonNode forked) {
        return forked.required("variables_left_out")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }

    @Test
    void variablesKeepTheirIdentitiesAndFunctionsShareTheForksGlobals() {
        try (Box source = server.open("python-offline")) {
            source.write("lib/helper.py", "def twice(n): return 2 * n");
            stdout(source.python("""
                import dataclasses, enum, functools, os, sys, threading, xml.etree.ElementTree
                sys.path.append('/workspace/lib'); from helper import twice
                os.environ['MODE'] = 'trial'; os.chdir('lib')
                rate = 2; rows = [1]; alias = rows; table = {'rows': rows}; lock = threading.Lock()
                def total():
                    with lock: return rate * sum(rows)
                @functools.cache
                def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
                class Colour(enum.Enum): RED = 1
                @dataclasses.dataclass
                class Point:
                    x: int
                    colour: Colour = Colour.RED
                    def scaled(self, by=3, *, plus=1): return self.x * by * rate + plus
                point = Point(4)
                def broken(): return 1 / 0"""));
            JsonNode forked = source.call("fork_sandbox");

            assertThat(leftOut(forked)).containsExactly("lock");
            try (Box fork = source.sibling(forked)) {
                assertThat(stdout(fork.python("""
                    lock = threading.Lock(); rate = 10; alias.append(2)
                    print(total(), table, fib(80), twice(4), point.scaled(), isinstance(point, Point), point.colour is Colour.RED)
                    print(os.getcwd(), os.environ['MODE'], xml.etree.ElementTree.fromstring('<a/>').tag)""")))
                        .isEqualTo("30 {'rows': [1, 2]} 23416728348467685 8 121 True True\n/workspace/lib trial a\n");
                assertThat(fork.python("broken()").get("stderr").asString())
                        .contains("<cell 1 before a fork>", "def broken(): return 1 / 0");
            }
            assertThat(stdout(source.python("total(), rows"))).isEqualTo("(2, [1])\n");
        }
    }

    @Test
    void whatDoesNotLoadOrFitIsLeftOutAndSparesTheRest() {
        try (Box source = server.open("python-offline")) {
            stdout(source.python("""
                class Odd(Exception):
                    def __init__(self, a, b): super().__init__(a)
                shared = ['x']; odd = [shared, Odd(1, 2)]; large = bytes(140 << 20); after = {'shared': shared}"""));
            JsonNode forked = source.call("fork_sandbox");

            assertThat(leftOut(forked)).containsExactly("odd", "large");
            try (Box fork = source.sibling(forked)) {
                assertThat(stdout(fork.python("after['shared'] is shared, 'odd' in globals()")))
                        .isEqualTo("(True, False)\n");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        time.sleep(600)           | TIMEOUT
        (os._exit, (1,))          | INVALID_REQUEST
        """)
    void aForkThatFailsLeavesNothingAndKeepsTheSource(String reduced, String expected) {
        try (Box source = server.open("python-offline")) {
            stdout(source.python("import os, time\nclass Bad:\n    def __reduce__(self): return " + reduced
                    + "\nbad = Bad(); kept = 7"));
            JsonNode failure = source.call("fork_sandbox");

            assertThat(code(failure)).isEqualTo(expected);
            assertThat(failure.has("session_destroyed")).isFalse();
            assertThat(DOCKER.containers()).containsExactly(source.container());
            assertThat(stdout(source.python("kept"))).isEqualTo("7\n");
        }
    }

    @Test
    void aCancelledForkLeavesNothingAndKeepsTheSource() {
        try (Box source = server.open("python-offline")) {
            stdout(
                    source.python(
                            "import time\nclass Slow:\n    def __reduce__(self): return time.sleep, (600,)\nslow = Slow(); kept = 7"));
            int call = source.start("fork_sandbox");
            await().until(() -> DOCKER.containers().size() == 2);
            server.notify("notifications/cancelled", Map.of("requestId", call));

            assertThat(stdout(source.python("kept"))).isEqualTo("7\n");
            assertThat(DOCKER.containers()).containsExactly(source.container());
        }
    }

    @Test
    void aForkTakesASlotAndSaysWhatItLacks() {
        try (Box source = server.open()) {
            source.write("a.txt", "a");
            source.node("const only = 'here'");
            JsonNode forked = source.call("fork_sandbox");

            assertThat(forked.get("hint").asString()).contains("javascript cells");
            assertThat(leftOut(forked)).isEmpty();
            try (Box first = source.sibling(forked);
                    Box second = source.sibling(first.call("fork_sandbox"))) {
                assertThat(second.paths()).containsExactly("a.txt");
                assertThat(code(source.call("fork_sandbox"))).isEqualTo("SESSION_LIMIT_EXCEEDED");
            }
        }
    }
}
