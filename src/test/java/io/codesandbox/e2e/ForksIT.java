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

    /** What a cell's class does in place of pickling, and how the fork then fails. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        sum(range(1 << 60))       | TIMEOUT
        (os._exit, (1,))          | INVALID_REQUEST
        """)
    void aForkThatFailsLeavesNothingAndKeepsTheSource(String reduced, String expected) {
        try (Box source = server.open("python-offline")) {
            stdout(source.python(
                    "import os\nclass Bad:\n    def __reduce__(self): return " + reduced + "\nbad = Bad(); kept = 7"));
            JsonNode failure = source.call("fork_sandbox");

            assertThat(code(failure)).isEqualTo(expected);
            assertThat(failure.has("session_destroyed")).isFalse();
            assertThat(DOCKER.containers()).containsExactly(source.container());
            assertThat(source.python("kept").toString()).contains("\"stdout\":\"7\\n\"", "\"stderr\":\"\"");
        }
    }

    @Test
    void aCancelledForkLeavesNothingAndKeepsTheSource() {
        try (Box source = server.open("python-offline")) {
            stdout(source.python("""
                import os, threading, time
                class Slow:
                    def __reduce__(self): open('/tmp/pickling', 'w').close(); sum(range(1 << 60))
                def meanwhile():
                    while not os.path.exists('/tmp/pickling'): time.sleep(.01)
                    timer.start(); open('/tmp/started', 'w').close()
                timer = threading.Timer(600, print); threading.Thread(target=meanwhile).start()
                slow = Slow(); kept = 7"""));
            int call = source.start("fork_sandbox");
            String look = "import os; print(os.path.exists('/tmp/started'))";
            await().until(() -> DOCKER.cli("exec", source.container(), "python3", "-S", "-c", look)
                    .contains("True"));
            server.notify("notifications/cancelled", Map.of("requestId", call));

            assertThat(source.python("timer.finished.is_set() or kept").toString())
                    .contains("\"stdout\":\"7\\n\"", "\"stderr\":\"\"");
            assertThat(DOCKER.containers()).containsExactly(source.container());
        }
    }

    @Test
    void picklingCannotHarmTheSource() {
        try (Box source = server.open("python-offline")) {
            stdout(source.python("""
                import os, time, numpy as np
                class Odd:
                    def __init__(self, action): self.action = action
                    def __reduce__(self): self.action(); return int, ()
                open('lines', 'w').write('line\\n' * 9999); reader = open('lines', 'rb', 0); seen = []
                whole = np.ones((3000, 10000)); most = whole[:, :-1]; row = whole[0]; column = whole[:, 0]
                greedy = Odd(lambda: b'x' * (400 << 20))
                creeping = Odd(lambda: whole.fill(2) or time.sleep(.5))
                crashing = Odd(os.abort); stuck = Odd(lambda: time.sleep(600))
                meddling = Odd(lambda: (seen.append(1), reader.read(), print('noise')))
                held = b'x' * (40 << 20); kept = 7"""));
            JsonNode forked = source.call("fork_sandbox");

            assertThat(leftOut(forked))
                    .containsExactly("reader", "whole", "most", "column", "greedy", "creeping", "crashing", "stuck");
            try (Box fork = source.sibling(forked)) {
                assertThat(stdout(fork.python("print(kept, row.sum())"))).isEqualTo("7 10000.0\n");
            }
            assertThat(stdout(source.python("print(kept, seen, reader.tell(), whole.max())")))
                    .isEqualTo("7 [] 0 1.0\n");
        }
    }

    @Test
    void aLargeArrayIsLoadedInSmallPagesAndLaterOnesNeedNotBe() {
        String mayHaveLargePages = "print([line for line in open('/proc/self/status') if 'THP' in line])";
        try (Box source = server.open("python-offline")) {
            stdout(source.python("import numpy as np; large = np.arange(8_000_000)"));
            try (Box fork = source.sibling(source.call("fork_sandbox"))) {
                String kilobytesInLargePages = stdout(fork.python(
                        "sum(int(line.split()[1]) for line in open('/proc/self/smaps') if 'AnonHuge' in line)"));

                assertThat(Long.parseLong(kilobytesInLargePages.strip())).isLessThan(48_000);
                assertThat(stdout(fork.python("bool((large == np.arange(8_000_000)).all())")))
                        .isEqualTo("True\n");
                assertThat(stdout(fork.python(mayHaveLargePages))).isEqualTo(stdout(source.python(mayHaveLargePages)));
            }
        }
    }

    @Test
    void theStreamGivesUpAnArraysMemoryOnceThatIsLoaded() {
        try (Box source = server.open("python-offline")) {
            stdout(source.python("""
                import os, numpy as np
                class StreamNow:
                    def __reduce__(self): return os.fstat, (0,)
                first = np.arange(3_000_001); small = np.arange(3); between = StreamNow()
                second = -np.arange(1_000_000); after = StreamNow()"""));
            try (Box fork = source.sibling(source.call("fork_sandbox"))) {
                assertThat(stdout(fork.python("""
                    print(between.st_size // 10**6, after.st_size // 10**6, small)
                    print((first == np.arange(3_000_001)).all(), (second == -np.arange(1_000_000)).all())"""))).isEqualTo("8 0 [0 1 2]\nTrue True\n");
            }
        }
    }

    @Test
    void anArrayThatItsOwnClassHoldsIsCarried() {
        try (Box source = server.open("python-offline")) {
            stdout(source.python("""
                import numpy as np
                def made():
                    class Vector(np.ndarray): pass
                    Vector.unit = Vector(3); Vector.unit[:] = 1, 2, 3
                    return Vector.unit
                unit = made(); later = np.arange(2)"""));
            try (Box fork = source.sibling(source.call("fork_sandbox"))) {
                assertThat(stdout(fork.python("print(unit, type(unit).unit is unit, later)")))
                        .isEqualTo("[1. 2. 3.] True [0 1]\n");
            }
        }
    }

    @Test
    void aForkSaysThatTheInterpreterHadDied() {
        try (Box source = server.open("python-offline")) {
            stdout(source.python("import os; lost = 1"));
            source.python("os._exit(1)");
            JsonNode afterDeath = source.call("fork_sandbox");
            source.sibling(afterDeath).close();
            stdout(source.python("fresh = 1"));
            JsonNode afterNewCell = source.call("fork_sandbox");
            source.sibling(afterNewCell).close();

            assertThat(afterDeath.toString()).contains("\"state_lost\":true", "variables of earlier cells are lost");
            assertThat(afterNewCell.has("state_lost")).isFalse();
        }
    }

    @Test
    void aDeletedFolderIsNoObstacleAndNothingIsLeftOutUnsaid() {
        try (Box source = server.open("python-offline")) {
            stdout(source.python("""
                import os
                os.mkdir('gone'); os.chdir('gone'); os.rmdir('../gone')
                globals().update({f'v{n}': (x for x in ()) for n in range(203)}); kept = 7"""));
            JsonNode forked = source.call("fork_sandbox");

            assertThat(leftOut(forked)).hasSize(200);
            assertThat(forked.get("hint").asString()).contains("3 Python variables", "working folder");
            try (Box fork = source.sibling(forked)) {
                assertThat(stdout(fork.python("kept, os.getcwd()"))).isEqualTo("(7, '/workspace')\n");
            }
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
