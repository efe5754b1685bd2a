package io.codesandbox.config;

import io.codesandbox.support.Sizes;
import java.time.Duration;
import org.springframework.util.unit.DataSize;

/** Range checks that name the setting. */
final class Ranges {
    private Ranges() {}

    static void check(String key, long value, long min, long max) {
        if (value < min || value > max) {
            throw SettingException.about(key, "must be from " + min + " to " + max + ", but is " + value + ".");
        }
    }

    static void checkSeconds(String key, Duration value, long min, long max) {
        if (value.toSeconds() < min || value.toSeconds() > max || value.toNanosPart() != 0) {
            throw SettingException.about(key, "must be whole seconds, from " + min + " to " + max + ".");
        }
    }

    static void checkSize(String key, DataSize value, long min, long max) {
        if (value.toBytes() < min || value.toBytes() > max) {
            throw SettingException.about(
                    key,
                    "must be from %s to %s, but is %s. Write sizes like 512KB or 64MB."
                            .formatted(Sizes.words(min), Sizes.words(max), Sizes.words(value.toBytes())));
        }
    }
}
