package io.codesandbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class Utf8Test {

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of(0x41, 0x7f, 0x80, 0x7ff, 0x800, 0x20ac, 0xffff, 0x10000, 0x10ffff)
                .map(point -> Character.toString(point.intValue()))
                .list()
                .ofMaxSize(12)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1")
    void aCutKeepsEveryWholeCharacterAndNoMore(@ForAll("texts") String text) {
        byte[] bytes = text.getBytes(UTF_8);
        for (int cut = 0; cut <= bytes.length; cut++) {
            int expected = 0;
            for (int point : text.codePoints().toArray()) {
                int next = expected + Utf8.size(Character.toString(point));
                if (next > cut) {
                    break;
                }
                expected = next;
            }
            assertThat(Utf8.wholeLength(bytes, cut)).isEqualTo(expected);
            assertThat(text).startsWith(Utf8.text(bytes, expected).orElseThrow());
        }
    }

    @Property(seed = "2")
    void aHeadNeverSplitsASurrogatePair(@ForAll("texts") String text) {
        for (int tenths = 0; tenths <= 10; tenths++) {
            String head = Utf8.head(text, tenths / 10.0);
            assertThat(text).startsWith(new String(head.getBytes(UTF_8), UTF_8));
            assertThat(text.length() * tenths / 10 - head.length()).isBetween(0, 1);
        }
    }

    @Example
    void nulAndMalformedBytesAreNotText() {
        for (String hex : List.of("610062", "ff", "c080", "eda080", "e282", "80")) {
            byte[] bytes = HexFormat.of().parseHex(hex);
            assertThat(Utf8.text(bytes, bytes.length)).as(hex).isEmpty();
        }
    }
}
