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

class EditTest {
    @Property(seed = "1", tries = 2000)
    void theSearchAgreesWithTheJdk(
            @ForAll @Chars({'a', 'é'}) @StringLength(max = 40) String text,
            @ForAll @Chars({'a', 'é'}) @StringLength(min = 1, max = 6) String wanted) {
        byte[] bytes = text.getBytes(UTF_8);
        LiteralSearch search = new LiteralSearch(wanted.getBytes(UTF_8));
        ByteBuffer result = ByteBuffer.allocate(bytes.length);
        search.replace(bytes, new byte[] {'$'}, result);
        String expected = text.replace(wanted, "$");
        assertThat(UTF_8.decode(result.flip()).toString()).isEqualTo(expected);
        assertThat(search.count(bytes))
                .isEqualTo(expected.chars().filter(c -> c == '$').count());
        int first = search.find(bytes, 0);
        assertThat(search.find(bytes, first + 1) >= 0).isEqualTo(text.indexOf(wanted) != text.lastIndexOf(wanted));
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
