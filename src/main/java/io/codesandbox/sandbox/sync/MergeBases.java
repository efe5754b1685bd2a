package io.codesandbox.sandbox.sync;

import io.codesandbox.support.Fingerprint;
import io.codesandbox.support.Sizes;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The earlier texts that merges need and git does not have, shared by all sessions. When it is full, the oldest go. */
final class MergeBases {
    private static final long MAX_BYTES = 64L * Sizes.MIB;
    private static final int OVERHEAD_BYTES = 100;

    private final Map<Fingerprint, byte[]> texts = new LinkedHashMap<>(16, 0.75f, true);
    private long held;

    synchronized void keep(Fingerprint content, byte[] bytes) {
        if (!Merge.isMergeable(bytes) || texts.putIfAbsent(content, bytes) != null) {
            return;
        }
        held += bytes.length + OVERHEAD_BYTES;
        for (Iterator<byte[]> oldest = texts.values().iterator(); held > MAX_BYTES; oldest.remove()) {
            held -= oldest.next().length + OVERHEAD_BYTES;
        }
    }

    synchronized Optional<byte[]> find(Fingerprint content) {
        return Optional.ofNullable(texts.get(content));
    }
}
