package io.codesandbox.project.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "it has no ctime")
class ChangeTimeTest {
    @Test
    void thisJdkGivesItDirectlyAndAsItsMapDoes(@TempDir Path folder) throws IOException {
        Path file = Files.setLastModifiedTime(Files.createFile(folder.resolve("a")), FileTime.fromMillis(0));

        assertThat(ChangeTime.isDirect()).isTrue();
        assertThat(ChangeTime.of(file, Files.readAttributes(file, PosixFileAttributes.class)))
                .isEqualTo(Files.getAttribute(file, "unix:ctime"))
                .isGreaterThan(FileTime.fromMillis(0));
    }
}
