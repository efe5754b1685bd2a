package io.codesandbox.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An image for the model to look at. */
public record Picture(String mimeType, ByteBuffer bytes) {
    /** A result that may carry pictures, which travel beside its JSON. */
    public interface Carrier {
        List<Picture> pictures();
    }

    /** Goes by the content, since a client may fail its whole turn on an image that is not what it is said to be. */
    public static Optional<Picture> of(byte[] bytes) {
        String start = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 16));
        return Map.of(
                        "image/png", "89504e470d0a1a0a0000000d49484452",
                        "image/jpeg", "ffd8ff.*",
                        "image/gif", "474946383[79]61.*",
                        "image/webp", "52494646.{8}57454250.*")
                .entrySet()
                .stream()
                .filter(format -> start.matches(format.getValue()))
                .findFirst()
                .map(format -> new Picture(format.getKey(), ByteBuffer.wrap(bytes)));
    }

    public String base64() {
        return UTF_8.decode(Base64.getEncoder().encode(bytes.duplicate())).toString();
    }
}
