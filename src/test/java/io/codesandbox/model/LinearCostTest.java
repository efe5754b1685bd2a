package io.codesandbox.model;

import static io.codesandbox.model.Background.inBackground;
import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Sizes;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Text that is shaped to make a pattern or a hash map do quadratic work. */
class LinearCostTest {
    @Test
    void theOutOfMemoryPatternReadsEachCharacterAFewTimes() {
        String complaint = "_ArrayMemoryError: Unable to allocate ";
        String text = complaint + " ".repeat(32_000) + "x";
        AtomicLong reads = new AtomicLong();
        CharSequence counted = new CharSequence() {
            @Override
            public char charAt(int index) {
                reads.incrementAndGet();
                return text.charAt(index);
            }

            @Override
            public int length() {
                return text.length();
            }

            @Override
            public CharSequence subSequence(int start, int end) {
                return text.subSequence(start, end);
            }

            @Override
            public String toString() {
                return text;
            }
        };
        assertThat(Language.PYTHON.outOfMemory().matcher(counted).find()).isFalse();
        assertThat(reads).hasValueLessThan(4L * text.length());
        assertThat(complaint + "8 GiB for an array\n").containsPattern(Language.PYTHON.outOfMemory());
    }

    /** "Aa" and "BB" have one hash code. Without an order, this takes many minutes. */
    @Test
    void pathsWithOneHashCodeFillASet() {
        var paths = inBackground(() -> IntStream.range(1 << 18, 1 << 19)
                .mapToObj(number ->
                        Integer.toBinaryString(number).replace("0", "Aa").replace("1", "BB"))
                .map(name -> WorkspacePath.of(name, "path"))
                .collect(Collectors.toSet()));
        assertThat(paths.join().size()).isEqualTo(1 << 18);
    }

    @Test
    void aHugePathIsRefusedUnsearched() {
        assertThat(assertRefused(
                        ErrorCode.INVALID_PATH, () -> WorkspacePath.of("%25".repeat(Sizes.MIB) + "/..", "path")))
                .hasMessageContaining("longer than 512 bytes");
    }
}
