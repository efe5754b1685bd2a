package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Right results where plain Python has none to compare with. PythonDifferentialIT has the rest. */
class PythonResultsIT {
    private static Server server;
    private static Box box;

    @BeforeAll
    static void openSession() {
        server = new Server(TestEngine.DOCKER, "--spring.profiles.active=agent");
        box = server.open("toolbox-offline");
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @Test
    void aLastValueNeverJoinsWhatWasPrinted() {
        assertThat(stdout(server.call("run_python_code", "code", "import sys; sys.stdout.write('42')")))
                .isEqualTo("42");
        JsonNode cell = box.python("print(4, end=''); 2");
        assertThat(stdout(cell)).isEqualTo("4\n2\n");
        assertThat(cell.get("stdout_bytes").asInt()).isEqualTo(4);
        assertThat(cell.get("stdout_truncated").asBoolean()).isFalse();
    }

    @Test
    void magicsLeaveStringsAndTextsWhole() {
        String text = "a\n   \n>>> b\n... c\n\fd\n```\n";
        for (String magic : List.of("!true", "%%time", "%%capture\n%%time")) {
            stdout(box.python("text = None"));
            stdout(box.python(magic + "\ntext = '''" + text + "'''"));
            assertThat(stdout(box.python("print(text.encode().hex())")))
                    .as(magic)
                    .isEqualTo("610a2020200a3e3e3e20620a2e2e2e20630a0c640a6060600a\n");
        }
        stdout(box.python("%%writefile notes.md\n" + text));
        assertThat(box.call("read_file", "path", "notes.md").get("content").asString())
                .isEqualTo(text);
    }

    @Test
    void decimalsContextLastsAcrossAwait() {
        stdout(box.python("import asyncio, decimal\ndecimal.setcontext(decimal.Context(4))\nawait asyncio.sleep(0)"));

        assertThat(stdout(box.python("print(decimal.Decimal(1) / 3)"))).isEqualTo("0.3333\n");
    }

    /** Each runs after a bar chart was shown, and then the current axes' bars, lines and title are printed. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            plt.savefig('bars.png')                     | 2 0 ''     | 1
            plt.plot([1])                               | 0 1 ''     | 2
            pandas.Series([1]).plot()                   | 0 1 ''     | 2
            plt.title('next'); plt.plot([1])            | 0 1 'next' | 2
            plt.title('late'); plt.savefig('bars.png')  | 2 0 'late' | 2
            plt.gca().plot([1, 2])                      | 2 1 ''     | 2
            plt.subplots(num=1)[1].plot([1])            | 0 1 ''     | 2
            """)
    void aShownFigureIsCurrentUntilNewDrawingBegins(String code, String state, int pictures) {
        int call = box.start("run_python_code", "code", """
                import matplotlib.pyplot as plt, pandas
                plt.close('all'); plt.bar(['a', 'b'], [1, 3]); plt.show()
                %s
                print(len(plt.gca().patches), len(plt.gca().lines), repr(plt.gca().get_title()))
                """.formatted(code));

        assertThat(stdout(server.payload(call))).isEqualTo(state + "\n");
        assertThat(Server.images(server.await(call))).hasSize(pictures);
    }

    @Test
    void aStylerShowsItsFormattedValues() {
        String code = "import pandas\npandas.DataFrame({'share': [0.5, 0.0625]}).style.format('{:.2%}')";

        assertThat(stdout(box.python(code))).isEqualTo("    share\n0  50.00%\n1   6.25%\n");
    }

    @Test
    void magicsAndTheCodesOwnShellWorkInEitherOrder() {
        String own = """
                from IPython.core.interactiveshell import InteractiveShell
                print(InteractiveShell.instance().run_cell('1 + 1', silent=True).success)
                """;

        assertThat(stdout(server.call("run_python_code", "code", own + "!echo a")))
                .isEqualTo("True\na\n");
        assertThat(stdout(server.call("run_python_code", "code", "get_ipython().system('echo a')\n" + own)))
                .isEqualTo("a\nTrue\n");
    }

    @Test
    void aCellThatCallsOldCodeGetsAHintThatNamesTheFile() {
        box.write("fees.py", "def fee(): return 1");
        stdout(box.python("from fees import fee"));
        box.write("fees.py", "def fee(): return 2");

        assertThat(box.python("fee()").path("hint").asString()).contains("/workspace/fees.py");
        JsonNode again = box.python("from fees import fee; fee()");
        assertThat(stdout(again)).isEqualTo("2\n");
        assertThat(again.has("hint")).isFalse();
    }

    @Test
    void aProjectThatTheImageAlsoHasIsTestedFromItsSource() {
        try (Box project = server.open("toolbox-offline")) {
            project.write(
                    "clone/pyproject.toml", "[project]\nname = 'MarkupSafe'",
                    "clone/src/markupsafe/__init__.py", "raise SystemError('broken source')",
                    "clone/tests/test_a.py", "import markupsafe\ndef test_a(): assert markupsafe",
                    "token.py", "");
            assertThat(project.python("import markupsafe").get("stderr").asString())
                    .contains("broken source");
            for (String command : List.of(
                    "pytest -q clone",
                    "cd clone && PYTHONPATH=tests python -m pytest -q",
                    "python -c \"import os; os.system('python -c \\\"import markupsafe\\\"')\" 2>&1")) {
                assertThat(project.sh(command).get("stdout").asString())
                        .as(command)
                        .contains("broken source");
            }
            assertThat(stdout(project.sh("python -I -c 'import markupsafe; print(markupsafe.__file__)'")))
                    .startsWith("/opt/toolbox/");
        }
    }
}
