package io.codesandbox.sandbox.run.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The user's code can write anything to the pictures' stream. */
class FiguresTest {
    private static byte[] png(int size) {
        return Arrays.copyOf(HexFormat.of().parseHex("89504e470d0a1a0a0000000d49484452"), size);
    }

    private static ByteBuffer stream(byte[]... records) {
        ByteBuffer stream = ByteBuffer.allocate(6 << 20);
        Arrays.stream(records).forEach(record -> stream.putInt(record.length).put(record));
        return stream.flip();
    }

    @Test
    void whatIsNoImageOrTooLargeIsCountedAsLeftOut() {
        Figures figures =
                Figures.parse(stream(png(20), new byte[0], "text".getBytes(UTF_8), png((1 << 20) + 1), png(30)));
        assertThat(figures.pictures())
                .extracting(picture -> picture.bytes().remaining())
                .containsExactly(20, 30);
        assertThat(figures.omitted()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"9, 20, 8", "5, 1048576, 4"})
    void numberAndTotalAreBounded(int count, int size, int kept) {
        Figures figures =
                Figures.parse(stream(Collections.nCopies(count, png(size)).toArray(byte[][]::new)));
        assertThat(figures.pictures()).hasSize(kept);
        assertThat(figures.omitted()).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {25, 28, 47})
    void aStreamThatBreaksOffKeepsThePicturesBeforeIt(int length) {
        Figures figures = Figures.parse(stream(png(20), png(20)).limit(length));
        assertThat(figures.pictures()).hasSize(1);
        assertThat(figures.omitted()).isOne();
    }
}
