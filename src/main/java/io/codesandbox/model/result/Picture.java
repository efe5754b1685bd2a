package io.codesandbox.model.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** An image for the model to look at. */
public record Picture(String mimeType, ByteBuffer bytes) {
    /** How each begins, in hex. */
    private static final Map<String, Pattern> FORMATS = Map.of(
            "image/png",
            Pattern.compile("89504e470d0a1a0a0000000d49484452"),
            "image/jpeg",
            Pattern.compile("ffd8ff.*"),
            "image/gif",
            Pattern.compile("474946383[79]61.*"),
            "image/webp",
            Pattern.compile("52494646.{8}57454250.*"));

    /** A result that may carry pictures, which travel beside its JSON. */
    public interface Carrier {
        List<Picture> pictures();
    }

    /** Goes by the content, since a client may fail its whole turn on an image that is not what it is said to be. */
    public static Optional<Picture> of(byte[] bytes) {
        String start = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 16));
        return FORMATS.entrySet().stream()
                .filter(format -> format.getValue().matcher(start).matches())
                .findFirst()
                .map(format -> new Picture(format.getKey(), ByteBuffer.wrap(bytes)));
    }

    public String base64() {
        return UTF_8.decode(Base64.getEncoder().encode(bytes.duplicate())).toString();
    }
}
