package io.codesandbox.sandbox.run.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Sizes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutputShaperTest {
    private static String shown(String text, int chunk, int budget) {
        CapturedOutput output = new CapturedOutput(budget, new OutputShaper(true));
        byte[] bytes = text.getBytes(UTF_8);
        for (int at = 0; at < bytes.length; at += chunk) {
            output.add(ByteBuffer.wrap(bytes, at, Math.min(chunk, bytes.length - at)));
        }
        assertThat(output.size()).isEqualTo(bytes.length);
        return output.shown(budget, false);
    }

    /** R is a carriage return, N a line feed and E an escape. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        1 of 2R2 of 2Ndone      | 2 of 2Ndone
        1 of 2R2 of 2R          | 2 of 2
        R1R2R3N                 | 3N
        got 5% (1/20)Rgot 10% (2/20)RN | got 10% (2/20)RN
        R[1/9] a.cR[2/9] b.cN   | [2/9] b.cN
        R0it [00:00, ?it/s]R5it [00:06, 1.2s/it]N | 5it [00:06, 1.2s/it]N
        R 9% ▏R     Rtext       | text
        R⠋ waitR⠙ wait          | ⠙ wait
        titleR1/2R2/2           | titleR2/2
        oneRE[KtwoE[2KRsixN     | sixN
        12E[9G34E[2C56E[5;1H78  | 12 34 56N78
        xNxRN                   | xNxRN
        a,bRNc,dRN              | a,bRNc,dRN
        E[1;31mredE[0mE(BE[K    | red
        oneE[1GtwoE]8;;urlE\\!  | two!
        xNxNxNyNNNxN            | x [repeated 3 times]NyNNNxN
        xNxNx                   | x [repeated 2 times]Nx
        E]openNkept             | E]openNkept
        """)
    void outputIsShaped(String printed, String expected) {
        assertThat(shown(controls(printed), 1, 100)).isEqualTo(controls(expected));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rightR leftN",
                "2R 1N4R 3N",
                "aR\tbR\tcRN",
                "one,1Rtwo,2Rsix,6R",
                "1R2R3R",
                "step 1Rstep 2Rstep 2R",
                "2020,5%R2021,6%R",
                "1/2/2020 5R1/3/2020 6R",
                "north 5%Rsouth 6%R",
                "北 5%R南 6%R",
                "1/2R1/3R1/4R",
                "aR   RbRRcRRN",
                "lastR",
                "Eabc E[ 12 34 x E(word) E]word\007 E$Bx"
            })
    void dataIsLeftAsItWasPrinted(String printed) {
        assertThat(shown(controls(printed), 1, 100)).isEqualTo(controls(printed));
    }

    @Test
    void dataSurvivesColoursAndABlankFirstLine() {
        assertThat(shown(controls("oneRE[01;31mE[KtwoE[mE[KRsixN"), 1, 100)).isEqualTo("one\rtwo\rsix\n");
        assertThat(shown(controls("RvalueR1R2R"), 1, 100)).isEqualTo("value\r1\r2\r");
        assertThat(shown(controls("R1,2R3,4R"), 1, 100)).isEqualTo("1,2\r3,4\r");
    }

    @Property(seed = "1", tries = 1000)
    void withoutASignOfAMeterNothingChanges(
            @ForAll @Chars({'a', '1', '2', ',', ' ', '日', 'R', 'N'}) @StringLength(max = 60) String letters,
            @ForAll @IntRange(min = 1, max = 9) int chunk) {
        int[] line = {0};
        String text = Pattern.compile("^", Pattern.MULTILINE | Pattern.UNIX_LINES)
                .matcher(controls(letters))
                .replaceAll(start -> line[0]++ + ":");

        assertThat(shown(text, chunk, 2000)).isEqualTo(text);
    }

    @Test
    void aLongLineIsKeptWhole() {
        String line = "é".repeat(20_000) + "\r" + "ab\r".repeat(9000) + "\r".repeat(20_000) + "\n";
        assertThat(shown(line + line, 4096, Sizes.MIB)).isEqualTo(line + line);
    }

    @Property(seed = "1", tries = 500)
    void aDistinctFinalLineIsNeverDropped(
            @ForAll @Chars({'a', '日', 'R', 'N', 'E', '[', ']', '(', '1', 'm', 'G'}) @StringLength(max = 300)
                    String before,
            @ForAll @IntRange(min = 0, max = 3) int ending,
            @ForAll @IntRange(min = 1, max = 9) int chunk) {
        String text =
                controls(before) + "\nthe end" + List.of("", "\n", "\r", "\r\n").get(ending);

        assertThat(shown(text, chunk, 40).stripTrailing()).endsWith("\nthe end");
        assertThat(shown(text, chunk, 2000)).isEqualTo(shown(text, 2000, 2000));
    }

    @Property(seed = "1", tries = 200)
    void aGapIsShownWhereItWasHoweverLittleIsKept(
            @ForAll @IntRange(max = 200) int before,
            @ForAll @IntRange(max = 200) int after,
            @ForAll @IntRange(min = 1, max = 90) int budget) {
        CapturedOutput output = new CapturedOutput(budget, null);
        output.add(UTF_8.encode("a".repeat(before)));
        output.skip(1000);
        output.add(UTF_8.encode("z".repeat(after)));

        Matcher parts = Pattern.compile("(a*)\n\\[\\.{3} (\\d+) bytes omitted \\.{3}]\n(z*)")
                .matcher(output.shown(budget, false));

        assertThat(parts.matches()).isTrue();
        int kept = parts.group(1).length() + parts.group(3).length();
        assertThat(kept)
                .isLessThanOrEqualTo(budget)
                .isEqualTo(before + 1000 + after - Integer.parseInt(parts.group(2)));
        assertThat(parts.group(3).length()).isGreaterThanOrEqualTo(Math.min(after, budget / 2));
    }

    private static String controls(String text) {
        return text.replace('R', '\r').replace('N', '\n').replace('E', '\u001b');
    }
}
