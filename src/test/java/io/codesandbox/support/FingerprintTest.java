package io.codesandbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class FingerprintTest {
    @Test
    void aFileHasOneFingerprintWhetherItComesWholeOrInPieces() {
        byte[] content = "one piece, and another".getBytes(UTF_8);
        Fingerprinter pieces = new Fingerprinter();
        pieces.add(ByteBuffer.wrap(content, 0, 10));
        pieces.add(ByteBuffer.wrap(content, 10, content.length - 10));

        assertThat(Fingerprint.of(content))
                .isEqualTo(pieces.result())
                .isNotEqualTo(Fingerprint.of("one piece, and anothes".getBytes(UTF_8)));
    }
}
