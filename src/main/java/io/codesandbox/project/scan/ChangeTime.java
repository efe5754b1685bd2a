package io.codesandbox.project.scan;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import org.jspecify.annotations.Nullable;

/**
 * An entry's ctime. The JDK reads it with the POSIX attributes, but hands it out only in a map, whose making and collecting
 * adds half to the time of a scan. So the jar's manifest opens the JDK's own class. Where that fails, the map is used.
 */
final class ChangeTime {
    private static final @Nullable MethodHandle GETTER = findGetter();

    private ChangeTime() {}

    private static @Nullable MethodHandle findGetter() {
        try {
            Class<?> own = Class.forName("sun.nio.fs.UnixFileAttributes");
            return MethodHandles.privateLookupIn(own, MethodHandles.lookup())
                    .findVirtual(own, "ctime", MethodType.methodType(FileTime.class))
                    .asType(MethodType.methodType(FileTime.class, PosixFileAttributes.class));
        } catch (ReflectiveOperationException closed) {
            return null;
        }
    }

    static boolean isDirect() {
        return GETTER != null;
    }

    /** {@code attributes}: the entry's, just read from the default file system with these options. */
    static FileTime of(Path place, PosixFileAttributes attributes, LinkOption... links) throws IOException {
        if (GETTER == null) {
            return (FileTime) Files.getAttribute(place, "unix:ctime", links);
        }
        try {
            return (FileTime) GETTER.invokeExact(attributes);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable undeclared) {
            throw new IllegalStateException(undeclared);
        }
    }
}
