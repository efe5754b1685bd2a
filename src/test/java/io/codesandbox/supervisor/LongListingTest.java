package io.codesandbox.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.Background;
import io.codesandbox.model.PathRules;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class LongListingTest {
    @Test
    void namesPastTheLimitAreReadAndDropped() {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        said.writeBytes(new Request(Reply.OK)
                .number(SupervisorClient.PROTOCOL_VERSION, 4)
                .bytes(ByteBuffer.allocate(33), 33)
                .encode());
        byte[] entry = new Request(Reply.DATA)
                .number(1, 1)
                .number(0, 8)
                .string("n".repeat(4096))
                .encode();
        for (int i = 0; i < 5000; i++) {
            said.writeBytes(entry);
        }
        said.writeBytes(new Request(Reply.OK).number(0, 1).encode());
        var from = new ByteArrayInputStream(said.toByteArray());
        Supervisor supervisor = new SupervisorClient(
                new Channel(from, OutputStream.nullOutputStream(), from),
                Background.HANG,
                Supervisor.Policy.LOCKED_DOWN);

        WorkspaceFiles.Listing listing =
                supervisor.files().list(PathRules.CANONICAL.orRoot(".", "path"), 20, 100_000, List.of());
        assertThat(listing.entries().size()).isEqualTo(4096);
        assertThat(listing.truncated()).isTrue();
        assertThat(from.available()).isZero();
    }
}
