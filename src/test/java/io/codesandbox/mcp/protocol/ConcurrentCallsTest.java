package io.codesandbox.mcp.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.mcp.WireClient;
import io.codesandbox.model.SessionId;
import io.codesandbox.sandbox.HeldProgram;
import io.codesandbox.sandbox.SandboxRig;
import io.codesandbox.supervisor.Supervisor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

@ParameterizedClass
@EnumSource(WireClient.Protocol.class)
class ConcurrentCallsTest {
    @Parameter
    WireClient.Protocol protocol;

    @TempDir
    Path folder;

    private SandboxRig rig;
    private WireClient client;
    private SessionId session;

    @BeforeEach
    void connect() throws IOException {
        rig = new SandboxRig(folder);
        client = WireClient.speaking(protocol, rig);
        session = rig.open();
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
    }

    private void send(int id, String tool, String moreArguments) {
        client.send(WireClient.toolCall(id, tool, "{'session_id':'" + session.value() + "'" + moreArguments + "}"));
    }

    private HeldProgram startRun(int id) {
        HeldProgram program = rig.hold();
        send(id, "run_javascript", ",'entrypoint':'main.js'");
        program.awaitStart();
        return program;
    }

    private void cancel(int id) {
        client.send("{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':" + id + "}}");
    }

    private List<Integer> nextIds(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> client.receive().path("id").asInt())
                .toList();
    }

    @Test
    void everyCallOfABurstIsAnsweredAndAuditedOnce() {
        IntStream.range(0, 200)
                .forEach(id -> client.send(WireClient.toolCall(id, "list_files", "{'session_id':'s" + id + "'}")));
        assertThat(nextIds(200))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 200).boxed().toList());
        assertThat(rig.audited()).hasSize(200);
    }

    @Test
    void aSessionsCallsRunInTheOrderTheyCame() {
        HeldProgram program = startRun(0);
        IntStream.range(1, 100)
                .forEach(id ->
                        send(id, "write_files", ",'overwrite':true,'files':[{'path':'a','content':'" + id + "'}]"));
        client.assertPingIsAnsweredNext();
        program.end(Supervisor.Ending.EXITED);
        assertThat(nextIds(100)).isEqualTo(IntStream.range(0, 100).boxed().toList());
        assertThat(client.call("read_file", "{'session_id':'" + session.value() + "','path':'a'}")
                        .path("content")
                        .asString())
                .isEqualTo("99");
    }

    @Test
    void pingOtherSessionsAndDestroyDoNotWaitForARun() {
        startRun(2);
        client.assertPingIsAnsweredNext();
        assertThat(client.call("list_files", "{'session_id':'" + rig.open().value() + "'}")
                        .at("/files/0/path")
                        .asString())
                .isEqualTo("main.js");
        send(3, "destroy_sandbox", "");
        assertThat(nextIds(2)).containsExactlyInAnyOrder(2, 3);
    }

    @Test
    void aCancelledRunGetsNoReplyButIsAudited() {
        startRun(2);
        cancel(2);
        client.drain();
        client.assertPingIsAnsweredNext();
        assertThat(rig.audited()).singleElement().satisfies(line -> {
            assertThat(line.path("result").asString()).isEqualTo("CANCELLED");
            assertThat(line.path("session_hash").asString()).isEqualTo(session.hash());
            assertThat(line.path("cleanup_result").asString()).isEqualTo("removed");
        });
    }

    @Test
    void outputComesAsProgressBeforeTheReply() {
        HeldProgram program = rig.hold();
        client.send(WireClient.request(
                2, "tools/call", "{'_meta':{'progressToken':'p'},'name':'run_js_code','arguments':{'code':''}}"));
        JsonNode note = client.receive();
        assertThat(note.path("method").asString()).isEqualTo("notifications/progress");
        assertThat(note.at("/params/progressToken").asString()).isEqualTo("p");
        assertThat(note.at("/params/message").asString()).isEqualTo("partial");
        program.end(Supervisor.Ending.EXITED);
        assertThat(nextIds(1)).containsExactly(2);
    }

    @Test
    void waitingCallsAreBoundedByTheirHeapNotTheirLength() {
        HeldProgram program = startRun(0);
        String manyValues = ",'paths':[" + "[],".repeat(45_000) + "[]]";
        IntStream.rangeClosed(1, 12).forEach(id -> send(id, "delete_files", manyValues));
        assertThat(client.receive().at("/result/structuredContent/error/code").asString())
                .isEqualTo("SESSION_LIMIT_EXCEEDED");
        program.end(Supervisor.Ending.EXITED);
        assertThat(nextIds(12)).isSorted();
    }

    @Test
    void aCallCancelledWhileItWaitsNeverRuns() {
        HeldProgram program = startRun(2);
        send(3, "delete_files", ",'paths':['main.js']");
        cancel(3);
        send(4, "list_files", "");
        client.assertPingIsAnsweredNext();
        program.end(Supervisor.Ending.EXITED);
        assertThat(nextIds(1)).containsExactly(2);
        assertThat(client.receive().at("/result/structuredContent/files/0/path").asString())
                .isEqualTo("main.js");
        assertThat(rig.audited())
                .extracting(line -> line.path("result").asString())
                .containsExactly("ok", "CANCELLED", "ok");
    }

    @Test
    void aFloodOnOneSessionIsRefusedPastItsBound() {
        HeldProgram program = startRun(0);
        IntStream.rangeClosed(1, 257).forEach(id -> send(id, "list_files", ""));
        JsonNode refusal = client.receive();
        assertThat(refusal.path("id").asInt()).isEqualTo(257);
        assertThat(refusal.at("/result/structuredContent/error/code").asString())
                .isEqualTo("SESSION_LIMIT_EXCEEDED");
        program.end(Supervisor.Ending.EXITED);
        assertThat(nextIds(257)).isSorted();
    }

    @Test
    void anIdThatIsInUseIsRefusedWithoutDisturbingItsCall() {
        HeldProgram program = startRun(2);
        send(2, "destroy_sandbox", "");
        assertThat(client.receive().at("/error/code").asInt()).isEqualTo(-32600);
        program.end(Supervisor.Ending.EXITED);
        assertThat(client.receive().at("/result/structuredContent/stdout").asString())
                .isEqualTo("partial");
    }
}
