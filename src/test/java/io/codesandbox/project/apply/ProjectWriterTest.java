package io.codesandbox.project.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import com.google.common.jimfs.PathNormalization;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SandboxException;
import io.codesandbox.project.FileVersion;
import io.codesandbox.project.HostFolder;
import io.codesandbox.testing.Shell;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(OS.WINDOWS)
class ProjectWriterTest {
    private static final String START =
            "mkdir -p d/e gone; echo old > a; chmod 640 a; echo x > d/e/x; echo f > f; echo g > gone/g; ln -s a link";
    private static final String STATE = "find . -mindepth 1 -printf '%p %y %m %l\\n' | sort; grep -r . . | sort";

    /** Nothing catches it, so all that happens is what the system does for a killed process: its locks are dropped. */
    private static final class Killed extends Error {}

    @TempDir
    Path top;

    private static Change change(String path, String before, String after) {
        return new Change(PathRules.ANY_SPELLING.file(path, "paths").asFound(), side(before), side(after));
    }

    private static Change.Side side(String text) {
        if (text == null) {
            return null;
        }
        FileVersion.Type type = text.startsWith("->")
                ? FileVersion.Type.LINK
                : text.startsWith("#!") ? FileVersion.Type.EXECUTABLE : FileVersion.Type.FILE;
        return new Change.Side(type, (type == FileVersion.Type.LINK ? text.substring(2) : text + "\n").getBytes(UTF_8));
    }

    /** Among them a folder that becomes a file, and a file and a link that become folders. */
    private static List<Change> everyKind() {
        return List.of(
                change("a", "old", "#!new"),
                change("d", null, "file"),
                change("d/e/x", "x", null),
                change("f", "f", null),
                change("f/deep/y", null, "y"),
                change("gone/g", "g", null),
                change("link", "->a", null),
                change("link/z", null, "z"),
                change("new", null, "->d"));
    }

    private Path project(String name) throws IOException {
        Path project = Files.createDirectory(top.resolve(name));
        Shell.in(project, "umask 22; " + START);
        return project;
    }

    private ProjectWriter writer(Runnable betweenSteps) {
        return new ProjectWriter(top.resolve("journals"), betweenSteps);
    }

    @Test
    void everyKindOfChangeIsWrittenAndNothingElseIsLeft() throws IOException {
        Path project = project("project");
        writer(() -> {}).apply(HostFolder.open(project), everyKind());

        assertThat(Shell.in(
                        project,
                        "find . -mindepth 1 -printf '%p %y\\n' | sort; stat -c %a a; cat a new f/deep/y link/z"))
                .isEqualTo(
                        "./a f\n./d f\n./f d\n./f/deep d\n./f/deep/y f\n./link d\n./link/z f\n./new l\n750\n#!new\nfile\ny\nz\n");
        assertThat(top.resolve("journals")).isEmptyDirectory();
    }

    @Test
    void aKillAtAnyStepLeavesAllOrNothingOnceAServerHasStarted() throws IOException {
        Path whole = project("whole");
        String before = Shell.in(whole, STATE);
        AtomicInteger steps = new AtomicInteger();
        writer(steps::incrementAndGet).apply(HostFolder.open(whole), everyKind());
        assertThat(steps).hasValueGreaterThan(20);

        for (int last = 1; last <= steps.get(); last++) {
            Path project = project("killed" + last);
            AtomicInteger left = new AtomicInteger(last);
            ProjectWriter doomed = writer(() -> {
                if (left.decrementAndGet() == 0) {
                    throw new Killed();
                }
            });
            assertThatThrownBy(() -> doomed.apply(HostFolder.open(project), everyKind()))
                    .isInstanceOf(Killed.class);

            writer(() -> {}).recover();

            assertThat(Shell.in(project, last < steps.get() ? STATE : "cat a; ls -A"))
                    .as("step %d", last)
                    .isEqualTo(last < steps.get() ? before : "#!new\na\nd\nf\ngone\nlink\nnew\n");
            assertThat(top.resolve("journals")).isEmptyDirectory();
        }
    }

    @Test
    void whatTheUserWroteAfterAKillIsNotUndone() throws IOException {
        Path project = project("project");
        ProjectWriter doomed = writer(() -> {
            if (Files.exists(project.resolve("b"))) {
                throw new Killed();
            }
        });
        assertThatThrownBy(() -> doomed.apply(
                        HostFolder.open(project), List.of(change("a", "old", "new"), change("b", null, "b"))))
                .isInstanceOf(Killed.class);
        Shell.in(project, "echo mine > a");

        writer(() -> {}).recover();

        assertThat(Shell.in(project, "grep . a* b || true")).isEqualTo("a:mine\na.previous:old\n");
    }

    @Test
    void anApplyThatIsUnderWayIsNotTakenForAbandoned() throws IOException {
        Path project = project("project");
        writer(() -> writer(() -> {}).recover()).apply(HostFolder.open(project), everyKind());
        assertThat(project.resolve("a")).hasContent("#!new");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        echo typed > a       | 'a' in paths has just changed
        chmod +x a           | 'a' in paths has just changed
        chmod 440 a          | 'a' in paths is read-only
        rm f                 | 'f' in paths has just changed
        touch d/e/mine       | 'd' in paths has just changed
        touch new            | 'new' in paths has appeared
        mv gone x; ln -s x gone | 'gone/g' in paths involves a link
        """)
    void aFileThatIsNotAsExpectedStopsEverything(String meanwhile, String message) throws IOException {
        Path project = project("project");
        String before = Shell.in(project, meanwhile + "; " + STATE);

        assertThatThrownBy(() -> writer(() -> {}).apply(HostFolder.open(project), everyKind()))
                .isInstanceOf(SandboxException.class)
                .hasMessageContaining(message);
        assertThat(Shell.in(project, STATE)).isEqualTo(before);
    }

    private static List<String> contents(Path folder) throws IOException {
        List<String> all = new ArrayList<>();
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.sorted().toList()) {
                all.add(entry.getFileName() + "=" + Files.readString(entry).strip());
            }
        }
        return all;
    }

    private static Configuration.Builder disk() {
        return Configuration.unix().toBuilder().setAttributeViews("basic", "posix", "unix");
    }

    @Test
    void aFullDiskChangesNothing() throws IOException {
        try (FileSystem disk = Jimfs.newFileSystem(
                disk().setBlockSize(1024).setMaxSize(64 * 1024).build())) {
            Path project = Files.createDirectory(disk.getPath("/project"));
            Files.writeString(project.resolve("a"), "old\n");
            List<Change> changes = List.of(change("a", "old", "new"), change("b", null, "x".repeat(100_000)));

            assertThatThrownBy(
                            () -> new ProjectWriter(disk.getPath("/journals")).apply(HostFolder.open(project), changes))
                    .hasMessageContainingAll("out of disk space", "nothing was written");
            assertThat(contents(project)).containsExactly("a=old");
        }
    }

    @ParameterizedTest
    @CsvSource({"notes,NOTES", "caf\u00E9,cafe\u0301"})
    void whereTwoNamesAreOneARenameWorksAndAClashChangesNothing(String name, String twin) throws IOException {
        try (FileSystem disk = Jimfs.newFileSystem(
                disk().setNameCanonicalNormalization(PathNormalization.NFD, PathNormalization.CASE_FOLD_ASCII)
                        .build())) {
            Path project = Files.createDirectory(disk.getPath("/project"));
            ProjectWriter writer = new ProjectWriter(disk.getPath("/journals"));
            HostFolder folder = HostFolder.open(project);

            assertThatThrownBy(
                            () -> writer.apply(folder, List.of(change(name, null, "one"), change(twin, null, "two"))))
                    .hasMessageContaining("letter case or Unicode form");
            assertThat(contents(project)).isEmpty();

            writer.apply(folder, List.of(change(name, null, "one")));
            assertThatThrownBy(() -> writer.apply(folder, List.of(change(twin, null, "one"))))
                    .hasMessageContaining("letter case");
            assertThat(contents(project)).containsExactly(name + "=one");

            writer.apply(folder, List.of(change(twin, null, "two"), change(name, "one", null)));
            assertThat(contents(project)).containsExactly(twin + "=two");
        }
    }
}
