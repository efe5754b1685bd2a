package io.codesandbox.config;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code time-zone} setting, as the value of TZ in a sandbox. */
final class LocalTimeZone {
    private static final String KEY = "time-zone";
    private static final String ZONE_FOLDER = "/zoneinfo/";
    /** POSIX's own way to write a zone, such as JST-9 or CET-1CEST,M3.5.0,M10.5.0/3. */
    private static final Pattern RULE =
            Pattern.compile("([A-Za-z]{3,10}|<[\\w+-]{3,10}>)[+-]?\\d{1,2}[\\w:<>+,./-]{0,100}");

    private LocalTimeZone() {}

    static String of(String setting) {
        return of(setting, System.getenv("TZ"), ZoneId::systemDefault);
    }

    /** {@code variable}: the server's TZ. Java ignores that on Windows, and reads GMT+3 as east where POSIX means west. */
    static String of(String setting, @Nullable String variable, Supplier<ZoneId> system) {
        if (!setting.equalsIgnoreCase("host")) {
            return named(setting)
                    .orElseThrow(() -> SettingException.about(
                            KEY, "must be host, UTC or the name of a time zone, such as Europe/Berlin."));
        }
        if (variable == null) {
            return ofSystem(system.get());
        }
        String value = variable.replaceFirst("^:", "");
        if (value.isEmpty()) {
            return "UTC";
        }
        if (value.startsWith("/")) {
            return ofFile(value).orElseGet(() -> ofSystem(system.get()));
        }
        return named(value)
                .or(() -> Optional.of(value).filter(RULE.asMatchPredicate()))
                .or(() -> ofFile("/usr/share" + ZONE_FOLDER + value)) // newer than this Java's list
                .orElseThrow(() -> SettingException.about(
                        KEY,
                        "is host, but the variable TZ names no time zone. Set either to one, such as Europe/Berlin."));
    }

    /** Java lists some SystemV names that the time zone database has dropped. */
    private static Optional<String> named(String name) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(id -> id.equalsIgnoreCase(name) && !id.startsWith("SystemV/"))
                .findFirst();
    }

    private static Optional<String> ofFile(String path) {
        try {
            Path file = Path.of(path).toRealPath();
            int folder = file.toString().lastIndexOf(ZONE_FOLDER);
            return folder < 0 || !file.toFile().isFile()
                    ? Optional.empty()
                    : Optional.of(file.toString()
                            .substring(folder + ZONE_FOLDER.length())
                            .replaceFirst("^posix/", ""));
        } catch (IOException | InvalidPathException e) {
            return Optional.empty();
        }
    }

    /** Java gives a bare offset for a zone whose name it cannot find. POSIX counts those westwards. */
    private static String ofSystem(ZoneId zone) {
        if (!(zone.normalized() instanceof ZoneOffset offset)) {
            return zone.getId();
        }
        return offset.getTotalSeconds() == 0
                ? "UTC"
                : "<" + offset.getId().replace(":", "") + ">" + ZoneOffset.ofTotalSeconds(-offset.getTotalSeconds());
    }
}
