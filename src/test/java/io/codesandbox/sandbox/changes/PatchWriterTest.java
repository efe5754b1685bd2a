package io.codesandbox.sandbox.changes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.PathRules;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.apply.Change;
import io.codesandbox.sandbox.run.output.CapturedOutput;
import io.codesandbox.testing.Shell;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real git applies each patch, and undoes it. */
@DisabledOnOs(OS.WINDOWS)
class PatchWriterTest {
    private static final List<String> CONTENTS = List.of(
            "", "a\n", "a", "\n", "a\nb\n", "a\r\nb\r\n", "a\rb", "\0\u00FF", "caf\u00E9\n", "-- x\n++ y\n\\ z\n");
    private static final List<String> NAMES =
            List.of("plain", "with space", "quo\"te", "\u00FCber", "-dash", "b/b c/d");

    @TempDir
    Path top;

    @ParameterizedTest
    @ValueSource(strings = {"true", "git init -q", "git init -q; git config core.autocrlf input"})
    void everyContentBecomesEveryOther(String setUp) throws IOException {
        List<Change.Side> sides = new ArrayList<>(Arrays.asList(
                null,
                new Change.Side(FileVersion.Type.LINK, "a b".getBytes(UTF_8)),
                new Change.Side(FileVersion.Type.LINK, "c".getBytes(UTF_8)),
                new Change.Side(FileVersion.Type.EXECUTABLE, "a\n".getBytes(UTF_8))));
        CONTENTS.forEach(text -> sides.add(new Change.Side(FileVersion.Type.FILE, text.getBytes(ISO_8859_1))));
        try (OutputStream patch = Files.newOutputStream(top.resolve("patch"))) {
            int number = 0;
            for (Change.Side before : sides) {
                for (Change.Side after : sides) {
                    if (!Objects.equals(before, after)) {
                        String path = ++number + NAMES.get(number % NAMES.size());
                        put(top.resolve("before").resolve(path), before);
                        put(top.resolve("after").resolve(path), after);
                        new PatchWriter(patch, "", true)
                                .write(new Change(PathRules.ANY_SPELLING.file(path, "path"), before, after));
                    }
                }
            }
        }
        String state =
                "(find . -path ./.git -prune -o ! -type d -printf '%p %y %l ' \\( -perm -100 -printf x -o -true \\) \\( -type f -exec md5sum {} \\; -o -print \\) | sort)";
        Shell.in(top, "cp -a before work; cd work; " + setUp);

        assertThat(Shell.in(top.resolve("work"), "git apply ../patch; " + state))
                .isEqualTo(Shell.in(top.resolve("after"), state));
        assertThat(Shell.in(top.resolve("work"), "git apply -R ../patch; " + state))
                .isEqualTo(Shell.in(top.resolve("before"), state));
    }

    private static void put(Path file, Change.Side side) throws IOException {
        Files.createDirectories(file.getParent());
        if (side != null && side.version().isLink()) {
            Files.createSymbolicLink(file, Path.of(new String(side.bytes(), UTF_8)));
        } else if (side != null) {
            Files.write(file, side.bytes())
                    .toFile()
                    .setExecutable(side.version().type() == FileVersion.Type.EXECUTABLE);
        }
    }

    @Test
    void aLongDiffLosesItsMiddleAndNoPartOfACharacter() throws IOException {
        CapturedOutput diff = new CapturedOutput(8);
        byte[] bytes = "abc\u20AC middle \u20ACxyz".getBytes(UTF_8);
        diff.asStream().write(bytes);
        assertThat(diff.shown(8, false)).matches("abc\n\\[.* omitted.*]\nxyz");
    }
}
