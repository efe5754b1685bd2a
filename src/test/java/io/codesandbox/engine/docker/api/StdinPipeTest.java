package io.codesandbox.engine.docker.api;

import static io.codesandbox.model.Background.awaitParked;
import static io.codesandbox.model.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.support.Sizes;
import io.codesandbox.support.Threads;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StdinPipeTest {
    private final StdinPipe pipe = new StdinPipe();

    private boolean write(byte[] bytes) throws IOException {
        pipe.writingEnd().write(bytes);
        return true;
    }

    @Test
    void bytesArriveInOrderFromAReusedBuffer() throws IOException {
        byte[] sent = new byte[1_000_000];
        new Random(1).nextBytes(sent);
        var read = inBackground(() -> pipe.readNBytes(sent.length));
        byte[] buffer = new byte[1000];
        for (int at = 0; at < sent.length; at += buffer.length) {
            System.arraycopy(sent, at, buffer, 0, buffer.length);
            write(buffer);
        }
        assertThat(read.join()).isEqualTo(sent);
    }

    @Test
    void aFullPipeHoldsTheWriterUntilItIsRead() throws IOException {
        write(new byte[256 * Sizes.KIB]);
        var held = awaitParked(() -> write(new byte[] {-1}));
        assertThat(held).isNotDone();
        pipe.skipNBytes(256 * Sizes.KIB);
        assertThat(held.join()).isTrue();
        assertThat(pipe.read()).isEqualTo(255);
    }

    @Test
    void closingFailsAHeldWriter() throws IOException {
        write(new byte[256 * Sizes.KIB]);
        var held = awaitParked(() -> write(new byte[1]));
        pipe.close();
        assertThatThrownBy(held::join).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aReaderThatDiesFailsAHeldWriter() throws IOException {
        write(new byte[257 * Sizes.KIB]);
        var held = awaitParked(() -> write(new byte[1]));
        Threads.start("copier", () -> {
            try {
                throw new IllegalStateException("nowhere to put " + pipe.read());
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        });
        assertThatThrownBy(held::join).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void closingEndsAWaitingReader() {
        var reader = awaitParked(() -> pipe.read());
        pipe.close();
        assertThat(reader.join()).isEqualTo(-1);
    }
}
