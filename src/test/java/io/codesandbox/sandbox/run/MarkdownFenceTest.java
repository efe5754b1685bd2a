package io.codesandbox.sandbox.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MarkdownFenceTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ```python/a/```      | /a/
        /```js/#!node/a/```/ | ///a/
        a/```                | a/
        ~~~~/a/~~~~          | /a/
        s = f(/```/)     | s = f(/```/)
        %%writefile a/```/b/``` | %%writefile a/```/b/```
        ```/%%writefile a/b/``` | /%%writefile a/b/
        %%time/a/```         | %%time/a/
        a = `b```            | a = `b```
        """)
    void onlyAFenceAtEitherEndGoes(String code, String expected) {
        assertThat(MarkdownFence.remove(code.replace('/', '\n'))).isEqualTo(expected.replace('/', '\n'));
    }

    @Test
    void windowsLineEndsMakeNoDifference() {
        assertThat(MarkdownFence.remove("```py\r\na\r\n```\r\n")).isEqualTo("\na\r\n");
    }
}
