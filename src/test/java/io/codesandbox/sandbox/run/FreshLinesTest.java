package io.codesandbox.sandbox.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FreshLinesTest {
    /** M is the mark, H its first half and N a line end. */
    @ParameterizedTest
    @CsvSource({"42M2N, 42N2N", "42NM2N, 42N2N", "M2N, 2N", "aMMb, aNb", "aHb, aHb", "NHMb, NHNb", "aH, aH"})
    void theMarkEndsOnlyAnUnfinishedLineWhereverTheStreamIsCut(String printed, String shown) {
        byte[] bytes = expand(printed).getBytes(ISO_8859_1);
        for (int cut = 0; cut <= bytes.length; cut++) {
            FreshLines lines = new FreshLines();
            String text = text(lines.add(ByteBuffer.wrap(bytes, 0, cut)))
                    + text(lines.add(ByteBuffer.wrap(bytes, cut, bytes.length - cut)))
                    + text(lines.finish());

            assertThat(text).isEqualTo(expand(shown));
            assertThat(lines.removedBytes()).isEqualTo(bytes.length - text.length());
        }
    }

    private static String expand(String text) {
        return text.replace("M", "H\u001eý").replace("H", "ÿþ").replace('N', '\n');
    }

    private static String text(ByteBuffer bytes) {
        return ISO_8859_1.decode(bytes).toString();
    }
}
