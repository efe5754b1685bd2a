package io.codesandbox.sandbox.workspace;

import static io.codesandbox.model.Background.inBackground;
import static io.codesandbox.model.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SessionId;
import io.codesandbox.sandbox.SandboxRig;
import io.codesandbox.support.Sizes;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EditTest {
    @Property(seed = "1", tries = 2000)
    void theSearchAgreesWithTheJdk(
            @ForAll @Chars({'a', 'é'}) @StringLength(max = 40) String text,
            @ForAll @Chars({'a', 'é'}) @StringLength(min = 1, max = 6) String wanted) {
        byte[] bytes = text.getBytes(UTF_8);
        LiteralSearch search = new LiteralSearch(wanted.getBytes(UTF_8));
        String expected = text.replace(wanted, "$");
        assertThat(edited(text, wanted, "$", false)).isEqualTo(expected);
        assertThat(search.count(bytes))
                .isEqualTo(expected.chars().filter(c -> c == '$').count());
        int first = search.find(bytes, 0);
        assertThat(search.find(bytes, first + 1) >= 0).isEqualTo(text.indexOf(wanted) != text.lastIndexOf(wanted));
    }

    private static String edited(String text, String old, String replacement, boolean lenient) {
        TextEdit edit = new TextEdit(text.getBytes(UTF_8), old, replacement, lenient);
        ByteBuffer result = ByteBuffer.allocate((int) edit.resultSize());
        edit.replaceAll(result::put);
        return new String(result.array(), UTF_8);
    }

    @Property(seed = "1", tries = 2000)
    void aLenientEditOfACrlfFileIsThatOfItsTwinWithLineFeeds(
            @ForAll @Chars({'a', 'é', '\n'}) @StringLength(max = 30) String rest,
            @ForAll @Chars({'a', 'é', '\n'}) @StringLength(min = 1, max = 3) String old,
            @ForAll @Chars({'a', '\n'}) @StringLength(max = 4) String replacement) {
        String text = "first\n" + rest;
        String expected = text.replace(old, replacement);

        assertThat(edited(text, old, replacement, true)).isEqualTo(expected);
        assertThat(edited(text.replace("\n", "\r\n"), old, replacement, true))
                .isEqualTo(expected.replace("\n", "\r\n"));
    }

    /** R is a carriage return and N a line feed. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        aRNbRNaNbN | aNb    | xNy | true  | xRNyRNxNyN
        aRNbRN     | aRNb   | xNy | true  | xRNyRN
        aRNbRNc    | aRNbNc | xNy | true  | xRNy
        aRNbRN     | RN     | N   | true  | aNbN
        aNbRN      | N      | RN  | true  | aRNbRN
        aRNbN      | RN     | -   | true  | a-bN
        a          | a      | xNy | true  | xNy
        aRNbRN     | a      | xNy | false | xNyRNbRN
        aRNbRN     | aNb    | x   | false | aRNbRN
        """)
    void lineEndsFollowTheirLineUnlessTheEditIsAboutThem(
            String text, String old, String replacement, boolean lenient, String expected) {
        assertThat(edited(ends(text), ends(old), ends(replacement), lenient)).isEqualTo(ends(expected));
    }

    private static String ends(String text) {
        return text.replace('R', '\r').replace('N', '\n');
    }

    @Test
    void aLenientEditCountsMatchesWithEitherLineEnd(@TempDir Path folder) {
        SandboxRig rig = new SandboxRig(folder, "lenient=true");
        SessionId id = rig.open();
        rig.supervisor().files().contents.put("file", ends("xRNaRNbRNaNb").getBytes(UTF_8));

        assertThat(assertRefused(ErrorCode.INVALID_REQUEST, () -> edit(rig, id, "a\nb", false)))
                .hasMessageContaining("2 times, at lines 2, 4");
        assertThat(edit(rig, id, "a\nb", true)).isEqualTo(new FileResults.Edited(2));
        assertThat(rig.supervisor().files().contents.get("file"))
                .asString(UTF_8)
                .isEqualTo("x\r\n€\r\n€");
    }

    /** A quadratic search would take hours over any of these. */
    @Test
    void repetitiveTextIsEdited(@TempDir Path folder) {
        SandboxRig rig = new SandboxRig(folder, "max-file-size=8MB");
        SessionId id = rig.open();
        String run = "a".repeat(2 * Sizes.MIB);
        rig.supervisor().files().contents.put("file", (run + run + "a").getBytes(UTF_8));
        for (String absent : List.of(run + "b", "b" + run, run + "b" + run)) {
            assertThat(assertRefused(ErrorCode.INVALID_REQUEST, () -> edit(rig, id, absent, false)))
                    .hasMessageContaining("not in the file");
        }
        assertThat(assertRefused(ErrorCode.INVALID_REQUEST, () -> edit(rig, id, run + run, false)))
                .hasMessageContaining("more than once");
        assertThat(edit(rig, id, run, true)).isEqualTo(new FileResults.Edited(2));
        assertThat(rig.supervisor().files().contents.get("file"))
                .asString(UTF_8)
                .isEqualTo("€€a");
    }

    private static FileResults.Edited edit(SandboxRig rig, SessionId id, String old, boolean all) {
        return inBackground(() -> rig.files(
                        id, files -> files.contents().edit(SandboxRig.path("file"), old, "€", all, new CallContext())))
                .join();
    }
}
