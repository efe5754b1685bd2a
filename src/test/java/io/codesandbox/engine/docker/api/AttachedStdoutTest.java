package io.codesandbox.engine.docker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class AttachedStdoutTest {
    private final ByteArrayOutputStream attach = new ByteArrayOutputStream();

    private void frame(int stream, String text) {
        attach.writeBytes(ByteBuffer.allocate(8)
                .putInt(stream << 24)
                .putInt(text.length())
                .array());
        attach.writeBytes(text.getBytes(UTF_8));
    }

    private InputStream stdout() {
        return new AttachedStdout(new ByteArrayInputStream(attach.toByteArray()));
    }

    @Test
    void stdoutIsJoinedAcrossFramesAndStderrIsLeftOut() throws IOException {
        frame(1, "ab");
        frame(2, "x".repeat(5000));
        frame(1, "");
        frame(2, "y");
        frame(1, "cd");
        InputStream stdout = stdout();
        assertThat(stdout.read()).isEqualTo('a');
        assertThat(stdout.readNBytes(3)).asString(UTF_8).isEqualTo("bcd");
        assertThatThrownBy(stdout::read).isInstanceOf(EOFException.class);
    }

    @Test
    void theSupervisorsLastWordsExplainAnEarlyEnd() {
        frame(2, "supervisor: cannot start (last errno 13)\n");
        assertThatThrownBy(stdout()::read)
                .isInstanceOf(EOFException.class)
                .hasMessage("supervisor: cannot start (last errno 13)");
    }

    @Test
    void anyOtherStderrIsNotPassedOn() {
        frame(2, "private");
        assertThatThrownBy(stdout()::read).isInstanceOf(EOFException.class).hasMessageNotContaining("private");
    }

    @Test
    void aNegativeLengthIsMalformed() {
        attach.writeBytes(HexFormat.of().parseHex("01000000ffffffff"));
        assertThatThrownBy(stdout()::read).isInstanceOf(IOException.class).hasMessageContaining("malformed");
    }
}
