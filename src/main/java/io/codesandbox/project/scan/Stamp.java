package io.codesandbox.project.scan;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What {@code stat} said about an entry at one look. It goes by the change time, which no program can set back.
 *
 * <p>Git's rule for racy files holds: a second write within one tick of the file system's clock leaves the stamp as it was.
 * So a stamp that is too close to the time of its look counts as changed at the next one.
 */
final class Stamp {
    private static final String FIELDS =
            File.separatorChar == '\\' ? "lastModifiedTime,creationTime,size" : "unix:ctime,ino";
    private static final Duration FINE_TICK = Duration.ofMillis(30);
    private static final Duration COARSE_TICK = Duration.ofMillis(2100);
    private static final LinkOption[] OF_THE_ENTRY = {LinkOption.NOFOLLOW_LINKS};
    private static final LinkOption[] OF_ITS_TARGET = {};

    private final Path place;
    private final LinkOption[] links;
    private final long digest;
    private final boolean racy;

    private Stamp(Path place, LinkOption[] links, Instant lookBegan) {
        this.place = place;
        this.links = links;
        Map<String, Object> fields = read();
        this.digest = digest(fields);
        this.racy = fields.values().stream()
                .anyMatch(field -> field instanceof FileTime time && isTooClose(time.toInstant(), lookBegan));
    }

    /** {@code lookBegan}: a time before anything was read of the entry. */
    static Stamp of(Path place, Instant lookBegan) {
        return new Stamp(place, OF_THE_ENTRY, lookBegan);
    }

    /** For a file of rules or settings, which is often a link. */
    static Stamp throughLinks(Path place, Instant lookBegan) {
        return new Stamp(place, OF_ITS_TARGET, lookBegan);
    }

    /** A time far ahead is another machine's clock's, or was set by hand. */
    private static boolean isTooClose(Instant time, Instant lookBegan) {
        Duration tick = time.truncatedTo(ChronoUnit.SECONDS).equals(time) ? COARSE_TICK : FINE_TICK;
        return time.plus(tick).isAfter(lookBegan) && time.isBefore(lookBegan.plus(Duration.ofMinutes(10)));
    }

    boolean mayHaveChanged() {
        return racy || digest != digest(read());
    }

    /** Empty for an entry that is not there. */
    private Map<String, Object> read() {
        try {
            return links == OF_ITS_TARGET && !place.toFile().exists()
                    ? Map.of()
                    : Files.readAttributes(place, FIELDS, links);
        } catch (IOException e) {
            return Map.of();
        }
    }

    private static long digest(Map<String, Object> fields) {
        long digest = 0;
        for (Object field : fields.values()) {
            long value = field instanceof FileTime time ? time.to(TimeUnit.NANOSECONDS) : (Long) field;
            digest = (Long.rotateLeft(digest, 29) + value) * 0x9E3779B97F4A7C15L;
        }
        return digest;
    }
}
