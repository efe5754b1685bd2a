package io.codesandbox.model;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.springframework.util.StringUtils;

class WorkspacePathPropertiesTest {

    @Provide
    Arbitrary<String> awkwardPaths() {
        return Arbitraries.of(
                        "private", "b", "é", ".", "..", "/", "/", "\\", "%2e", "%2f", "%25", "%24", "%5c", ":", "\0",
                        " ", "\n", "con")
                .list()
                .ofMaxSize(7)
                .map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<List<String>> names() {
        return Arbitraries.strings()
                .withChars("abé€_- ")
                .ofMinLength(1)
                .ofMaxLength(8)
                .list()
                .ofMinSize(1)
                .ofMaxSize(15);
    }

    @Property(seed = "1", tries = 2000)
    void aPathStaysBelowTheWorkspaceOrIsRefusedWithoutBeingQuoted(@ForAll("awkwardPaths") String text) {
        try {
            WorkspacePath path = WorkspacePath.of(text, "path");
            assertThat(path.components()).doesNotContain("", ".", "..");
            assertThat(path.value()).doesNotContain("\\", ":", "\0");
            assertThat(WorkspacePath.of(path.value(), "path")).isEqualTo(path);
        } catch (SandboxException refusal) {
            assertThat(refusal.code()).isIn(ErrorCode.INVALID_PATH, ErrorCode.PATH_TRAVERSAL);
            assertThat(refusal).hasMessageNotContaining("private");
        }
    }

    @Property(seed = "2")
    void eitherSlashSeparatesNames(@ForAll("names") List<String> names, @ForAll boolean backslash) {
        assertThat(WorkspacePath.of(String.join(backslash ? "\\" : "/", names), "path")
                        .components())
                .isEqualTo(names);
    }

    @Property(seed = "3")
    void aParentIsFoundAnywhereInAnyEncoding(@ForAll("names") List<String> names, @ForAll Random random) {
        List<String> dots = List.of(".", "%2e", "%2E", "%252e");
        List<String> slashes = List.of("/", "\\", "%2f", "%255C");
        List<String> parts = new ArrayList<>(names);
        parts.add(random.nextInt(names.size() + 1), dots.get(random.nextInt(4)) + dots.get(random.nextInt(4)));
        String text = String.join(slashes.get(random.nextInt(4)), parts);
        assertRefused(ErrorCode.PATH_TRAVERSAL, () -> WorkspacePath.of(text, "path"));
    }

    @Provide
    Arbitrary<String> lenientSpellings() {
        return Arbitraries.of(
                        "private",
                        "b",
                        ".",
                        "..",
                        "/",
                        "/",
                        "./",
                        "\\",
                        "/workspace",
                        "/workspace/",
                        "workspace",
                        "%2e",
                        "%2f",
                        "C:",
                        "\0",
                        "con")
                .list()
                .ofMaxSize(7)
                .map(parts -> String.join("", parts));
    }

    /** Spring's reading of the text, as a program in /workspace would open it, is the witness. */
    @Property(seed = "4", tries = 5000)
    void noLenientSpellingLeavesTheWorkspace(@ForAll("lenientSpellings") String text) {
        WorkspacePath path;
        try {
            path = PathRules.ANY_SPELLING.orRoot(text, "path");
        } catch (SandboxException refusal) {
            assertThat(refusal.code()).isIn(ErrorCode.INVALID_PATH, ErrorCode.PATH_TRAVERSAL);
            assertThat(refusal).hasMessageNotContaining("private");
            return;
        }
        assertThat(path.value()).doesNotStartWith("/").doesNotContain("\\", "\0", "//");
        assertThat(path.components()).doesNotContain(".", "..");
        String slashed = text.replace('\\', '/');
        String opened = StringUtils.cleanPath(((slashed.startsWith("/") ? "" : "/workspace/") + slashed + "/")
                .replaceAll("/+", "/")
                .replace(':', ';'));
        assertThat(opened).isEqualTo("/workspace/" + path.below("").replace(':', ';'));
    }

    @Property(seed = "5")
    void theUsualSpellingsMeanTheSameFile(@ForAll("names") List<String> names, @ForAll Random random) {
        String plain = String.join("/", names);
        String text = List.of("./", "/workspace/", "/workspace/./", "").get(random.nextInt(4))
                + plain
                + (random.nextBoolean() ? "/" : "");
        assertThat(PathRules.ANY_SPELLING.file(text, "path").value()).isEqualTo(plain);
    }
}
