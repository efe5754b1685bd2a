package io.codesandbox.sandbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.project.FileVersion;
import io.codesandbox.project.apply.Change.Side;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeTest {
    private static Side text(String lines) {
        return new Side(
                lines.startsWith("+") ? FileVersion.Type.EXECUTABLE : FileVersion.Type.FILE,
                lines.replace("+", "")
                        .replace(';', '\n')
                        .replace('~', '\r')
                        .replace('0', '\0')
                        .getBytes(UTF_8));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
        a;b;c;,     A;b;c;,     a;b;C;,     A;b;C;
        a;b;c,      A;b;c,      a;b;c;d,    A;b;c;d
        a;b;c;,     A;b;c;,     a;b;c,      A;b;c
        a;b;c,      a;b;c;,     A;b;c,      A;b;c;
        a~;b~;c~;,  A~;b~;c~;,  a~;b~;C~;,  A~;b~;C~;
        a;b;c;,     A;b;c;,     A;b;C;,     A;b;C;
        a;,         +a;,        b;,         +b;
        0a,         0b,         +0a,        +0b
        a;b;c;,     A;b;c;,     X;b;c;,
        a;b;,       A;b;,       a;B;,
        a;,         '',         a;b;,
        '',         a;,         b;,
        0;b;c;,     0A;b;c;,    0;b;C;,
        """)
    void editsThatDoNotTouchAreJoinedByteForByte(String base, String host, String sandbox, String merged) {
        Optional<Side> result =
                Merge.of(text(base).version(), () -> Optional.of(text(base).bytes()), text(host), text(sandbox));
        assertThat(result.map(Side::version))
                .isEqualTo(Optional.ofNullable(merged).map(lines -> text(lines).version()));
    }
}
