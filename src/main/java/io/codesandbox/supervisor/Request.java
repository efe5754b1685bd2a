package io.codesandbox.supervisor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.WorkspacePath;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** A frame to send. */
final class Request {
    static final int HELLO = 1;
    static final int RUN = 10;
    static final int CANCEL = 11;
    static final int INPUT = 12;
    static final int LIFETIME = 13;
    static final int CHECK_JOB = 14;
    static final int JOBS = 15;
    static final int INTERPRETERS = 16;

    private static final int HEADER = 5;

    /** Is sent without a copy, since a transfer sends thousands of large frames. */
    private static final class Frame extends ByteArrayOutputStream {
        void fillInSize() {
            ByteBuffer.wrap(buf).putInt(count - HEADER);
        }

        void dropPayload() {
            count = HEADER;
        }
    }

    private final Frame frame = new Frame();
    private final ByteBuffer numberBytes = ByteBuffer.allocate(Long.BYTES);
    private final String name;
    private final boolean partOfTransfer;

    Request(int type) {
        this(type, nameOf(type), type == INPUT);
    }

    Request(int type, String name, boolean partOfTransfer) {
        this.name = name;
        this.partOfTransfer = partOfTransfer;
        number(0, 4).number(type, 1);
    }

    private static String nameOf(int type) {
        return switch (type) {
            case HELLO -> "HELLO";
            case RUN -> "RUN";
            case CANCEL -> "CANCEL";
            case LIFETIME -> "LIFETIME";
            case CHECK_JOB -> "CHECK_JOB";
            case JOBS -> "JOBS";
            default -> "of type " + type;
        };
    }

    /** For the log. */
    String name() {
        return name;
    }

    /** One call can send thousands of these. */
    boolean isPartOfTransfer() {
        return partOfTransfer;
    }

    Request number(long value, int width) {
        frame.write(numberBytes.putLong(0, value).array(), Long.BYTES - width, width);
        return this;
    }

    Request string(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        number(bytes.length, 4);
        frame.writeBytes(bytes);
        return number(0, 1);
    }

    Request strings(List<String> texts) {
        number(texts.size(), 4);
        texts.forEach(this::string);
        return this;
    }

    Request paths(List<WorkspacePath> paths) {
        return strings(paths.stream().map(WorkspacePath::value).toList());
    }

    /** Takes up to that many bytes from the buffer. */
    Request bytes(ByteBuffer source, int most) {
        int count = Math.min(most, source.remaining());
        if (source.hasArray()) {
            frame.write(source.array(), source.arrayOffset() + source.position(), count);
            source.position(source.position() + count);
        } else {
            byte[] bytes = new byte[count];
            source.get(bytes);
            frame.writeBytes(bytes);
        }
        return this;
    }

    /** Makes it an empty request of the same type, which keeps its buffer. */
    void clear() {
        frame.dropPayload();
    }

    byte[] encode() {
        frame.fillInSize();
        return frame.toByteArray();
    }

    void writeTo(OutputStream out) throws IOException {
        frame.fillInSize();
        frame.writeTo(out);
    }
}
