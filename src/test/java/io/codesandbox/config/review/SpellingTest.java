package io.codesandbox.config.review;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingTest {
    @ParameterizedTest
    @CsvSource({
        "memory,0",
        "memor,1",
        "memoryy,1",
        "emory,1",
        "nemory,1",
        "memroy,1",
        "memoyr,1",
        "emmoyr,2",
        "memo,2",
        "xmemoyr,2",
        "mem,3",
        "'',6"
    })
    void anAddedDroppedChangedOrSwappedLetterIsOneSlip(String typed, int slips) {
        for (int allowed = 0; allowed <= Spelling.MOST_SLIPS; allowed++) {
            assertThat(Spelling.isWithin(allowed, typed, "memory"))
                    .as("within %d", allowed)
                    .isEqualTo(slips <= allowed);
        }
    }
}
