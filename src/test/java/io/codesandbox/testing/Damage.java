package io.codesandbox.testing;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** One change to a stream of bytes. {@code place} is taken modulo its length. */
public record Damage(Kind kind, int place, int value) {
    public enum Kind {
        ADD,
        OVERWRITE_NUMBER,
        INSERT,
        DELETE,
        REPEAT,
        CUT
    }

    /** Up to three changes, and sometimes none. */
    public static Arbitrary<List<Damage>> some() {
        Arbitrary<Integer> values = Arbitraries.oneOf(
                Arbitraries.integers().between(-2, 8),
                Arbitraries.of(255, 1 << 20, (1 << 20) + 1, Integer.MAX_VALUE, Integer.MIN_VALUE),
                Arbitraries.integers());
        return Combinators.combine(
                        Arbitraries.of(Kind.class), Arbitraries.integers().between(0, 9999), values)
                .as(Damage::new)
                .list()
                .ofMaxSize(3);
    }

    public static byte[] done(List<Damage> changes, byte[] original) {
        byte[] bytes = original;
        for (Damage change : changes) {
            bytes = bytes.length == 0 ? bytes : change.applyTo(bytes);
        }
        return bytes;
    }

    private byte[] applyTo(byte[] bytes) {
        int at = place % bytes.length;
        int rest = bytes.length - at;
        return switch (kind) {
            case ADD -> splice(bytes, at, 1, new byte[] {(byte) (bytes[at] + value)});
            case OVERWRITE_NUMBER ->
                splice(
                        bytes,
                        at,
                        Math.min(4, rest),
                        ByteBuffer.allocate(4).putInt(value).array());
            case INSERT -> splice(bytes, at, 0, new byte[] {(byte) value});
            case DELETE -> splice(bytes, at, 1, new byte[0]);
            case REPEAT -> splice(bytes, at, 0, Arrays.copyOfRange(bytes, at, at + Math.floorMod(value, rest)));
            case CUT -> Arrays.copyOf(bytes, at);
        };
    }

    private static byte[] splice(byte[] bytes, int at, int removed, byte[] added) {
        return ByteBuffer.allocate(bytes.length - removed + added.length)
                .put(bytes, 0, at)
                .put(added)
                .put(bytes, at + removed, bytes.length - at - removed)
                .array();
    }
}
