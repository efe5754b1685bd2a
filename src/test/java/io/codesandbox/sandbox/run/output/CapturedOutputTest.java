package io.codesandbox.sandbox.run.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Utf8;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class CapturedOutputTest {
    @Property(seed = "1", tries = 300)
    void noCharacterIsSplitByChunksOrByTheGap(
            @ForAll @Chars({'a', 'é', '日', 'E'}) @StringLength(max = 120) String letters,
            @ForAll @IntRange(min = 1, max = 7) int chunk,
            @ForAll @IntRange(min = 1, max = 60) int budget) {
        String text = letters.replace("E", "😀");
        byte[] bytes = text.getBytes(UTF_8);
        CapturedOutput printed = new CapturedOutput(budget, null);
        StringBuilder streamed = new StringBuilder();
        for (int at = 0; at < bytes.length; at += chunk) {
            streamed.append(printed.add(ByteBuffer.wrap(bytes, at, Math.min(chunk, bytes.length - at))));
        }
        assertThat(streamed.toString()).isEqualTo(text);

        String shown = printed.shown(budget, false);
        Matcher parts = Pattern.compile("(.*)\n\\[\\.\\.\\. (\\d+) bytes omitted \\.\\.\\.]\n(.*)")
                .matcher(shown);
        assertThat(parts.matches()).isEqualTo(bytes.length > budget);
        if (bytes.length > budget) {
            assertThat(text).startsWith(parts.group(1)).endsWith(parts.group(3));
            int kept = Utf8.size(parts.group(1) + parts.group(3));
            assertThat(kept).isBetween(budget - 6, budget).isEqualTo(bytes.length - Integer.parseInt(parts.group(2)));
        } else {
            assertThat(shown).isEqualTo(text);
        }
    }
}
