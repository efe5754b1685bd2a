package io.codesandbox.project.scan;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What {@code stat} said about an entry at one look. It goes by the change time, which no program can set back.
 *
 * <p>Git's rule for racy files holds: a second write within one tick of the file system's clock leaves the stamp as it was.
 * So a stamp that is too close to the time of its look counts as changed at the next one.
 */
final class Stamp {
    private static final boolean WINDOWS = File.separatorChar == '\\';
    private static final Duration FINE_TICK = Duration.ofMillis(30);
    private static final Duration COARSE_TICK = Duration.ofMillis(2100);
    private static final LinkOption[] OF_THE_ENTRY = {LinkOption.NOFOLLOW_LINKS};
    private static final LinkOption[] OF_ITS_TARGET = {};

    private static final Look ABSENT = new Look(FileTime.fromMillis(0), FileTime.fromMillis(0), 0);

    /** The change time, twice, and the inode. Windows has neither, so there it is two other times and the size. */
    private record Look(FileTime first, FileTime second, long number) {
        long digest() {
            return mix(mix(nanos(first), nanos(second)), number);
        }
    }

    private final Path place;
    /** Kept, since making it for each look would be a tenth of the work. */
    private final @Nullable Path name;

    private final LinkOption[] links;
    private final long digest;
    private final boolean racy;

    private Stamp(Path place, LinkOption[] links, Instant lookBegan) {
        this.place = place;
        this.name = place.getFileName();
        this.links = links;
        Look look = look();
        this.digest = look.digest();
        this.racy = isTooClose(look.first().toInstant(), lookBegan)
                || isTooClose(look.second().toInstant(), lookBegan);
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
        return racy || digest != look().digest();
    }

    /** The same, for an entry of this open folder. */
    boolean mayHaveChangedIn(SecureDirectoryStream<Path> parent) {
        if (racy) {
            return true;
        }
        try {
            var entry = parent.getFileAttributeView(name, PosixFileAttributeView.class, links);
            return digest != lookAt(entry.readAttributes()).digest();
        } catch (IOException gone) {
            return true;
        }
    }

    Path place() {
        return place;
    }

    private Look look() {
        try {
            if (links == OF_ITS_TARGET && !place.toFile().exists()) {
                return ABSENT;
            }
            if (WINDOWS) {
                BasicFileAttributes found = Files.readAttributes(place, BasicFileAttributes.class, links);
                return new Look(found.lastModifiedTime(), found.creationTime(), found.size());
            }
            return lookAt(Files.readAttributes(place, PosixFileAttributes.class, links));
        } catch (IOException e) {
            return ABSENT;
        }
    }

    private Look lookAt(PosixFileAttributes found) throws IOException {
        FileTime changed = ChangeTime.of(place, found, links);
        return new Look(changed, changed, Objects.hashCode(found.fileKey()));
    }

    private static long nanos(FileTime time) {
        return time.to(TimeUnit.NANOSECONDS);
    }

    private static long mix(long first, long second) {
        return Long.rotateLeft(first * 0x9E3779B97F4A7C15L, 29) + second;
    }
}
