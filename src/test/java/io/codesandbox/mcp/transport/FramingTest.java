package io.codesandbox.mcp.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.mcp.WireClient;
import io.codesandbox.sandbox.SandboxRig;
import io.codesandbox.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Whatever line comes in, the server answers what it can and goes on listening. */
class FramingTest {
    @TempDir
    Path folder;

    private SandboxRig rig;
    private WireClient client;

    @BeforeEach
    void connect() throws IOException {
        rig = new SandboxRig(folder, "max-request-size=64KB");
        client = WireClient.initialized(rig);
    }

    @AfterEach
    void stillListens() throws IOException {
        client.assertPingIsAnsweredNext();
        client.close();
    }

    @Test
    void blankLinesNotificationsAndResponsesGetNoReply() {
        List.of(
                        "",
                        " \t",
                        "\r",
                        "{'jsonrpc':'2.0','method':'notifications/other'}",
                        "{'jsonrpc':'2.0','id':5,'result':{}}",
                        "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':77}}",
                        "{'jsonrpc':'2.0','method':'notifications/cancelled'}")
                .forEach(client::send);
        client.assertPingIsAnsweredNext();
    }

    @Test
    void aByteOrderMarkAndACarriageReturnAreTolerated() {
        client.send("\uFEFF{'jsonrpc':'2.0','id':'text','method':'ping'}\r");
        JsonNode reply = client.receive();
        assertThat(reply.path("id").asString()).isEqualTo("text");
        assertThat(reply.has("result")).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    not json                                                | -32700 | absent
                    {'jsonrpc':'2.0','id':7,'method':                       | -32700 | 7
                    {'jsonrpc':'2.0','id':7,'method':'ping'} trailing       | -32700 | 7
                    {'jsonrpc':'2.0','id':'a','method':                     | -32700 | "a"
                    {'jsonrpc':'2.0','id':null,'method':                    | -32700 | absent
                    {'jsonrpc':'2.0','id':true,'method':                    | -32700 | absent
                    {'jsonrpc':'2.0','id':1.5,'method':                     | -32700 | absent
                    []                                                      | -32600 | absent
                    [{'jsonrpc':'2.0','id':7,'method':'ping'}]              | -32600 | absent
                    42                                                      | -32600 | absent
                    {'id':7,'method':'ping'}                                | -32600 | 7
                    {'jsonrpc':'2.0','id':{},'method':'ping'}               | -32600 | absent
                    {'jsonrpc':'2.0','id':7,'method':'resources/list'}      | -32601 | 7
                    {'jsonrpc':'2.0','id':7,'method':'initialize'}          | -32602 | 7
                    {'jsonrpc':'2.0','id':7,'method':'tools/call'}          | -32602 | 7
                    """)
    void aBadLineGetsAnErrorWithItsIdWhereItHasOne(String line, int code, String id) {
        client.send(line);
        JsonNode reply = client.receive();
        assertThat(reply.at("/error/code").asInt()).isEqualTo(code);
        assertThat(reply.has("id") ? reply.get("id").toString() : "absent").isEqualTo(id);
    }

    @Test
    void malformedUtf8IsAParseError() {
        client.sendBytes(new byte[] {'"', (byte) 0xc0, (byte) 0x80, '"', '\n'});
        assertThat(client.receive().at("/error/code").asInt()).isEqualTo(-32700);
    }

    @Test
    void deepNestingIsAParseError() {
        client.send(WireClient.request(7, "ping", "[".repeat(10_000) + "]".repeat(10_000)));
        assertThat(client.receive().at("/error/code").asInt()).isEqualTo(-32700);
    }

    @Test
    void anIdAfterDeepNestingIsStillFound() {
        client.send("{'method':'ping','params':" + "[".repeat(10_000) + "{'id':3,'a':']\\']\\\\'}" + "]".repeat(10_000)
                + ",'jsonrpc':'2.0','id':7}");
        assertThat(client.receive().path("id")).hasToString("7");
    }

    @Test
    void anOversizedCallIsRefusedAndAuditedEvenWithItsIdLast() {
        client.send("{'jsonrpc':'2.0','method':'tools/call','params':{'arguments':{'id':3,'code':'"
                + "x".repeat(500_000) + "'},'name':'run_js_code'},'id':7}");
        JsonNode reply = client.receive();
        assertThat(reply.path("id").asInt()).isEqualTo(7);
        assertThat(reply.at("/result/structuredContent/error/code").asString()).isEqualTo("INVALID_REQUEST");
        assertThat(reply.at("/result/structuredContent/error/message").asString())
                .contains("64 KiB");
        assertThat(rig.audited())
                .extracting(line -> line.path("tool").asString())
                .containsExactly("run_js_code");
    }

    @ParameterizedTest
    @CsvSource({"65536,result", "65537,error"})
    void theRequestLimitIsExact(int size, String member) {
        String ping = WireClient.request(7, "ping", "{}");
        client.send(ping + " ".repeat(size - ping.length()));
        assertThat(client.receive().propertyNames()).contains(member);
    }

    @Test
    void anUnknownToolIsAuditedWithoutItsName() {
        client.send(WireClient.toolCall(7, "private", "{}"));
        assertThat(client.receive().path("error").toString())
                .contains("-32602", "create_sandbox")
                .doesNotContain("private");
        assertThat(rig.audited())
                .extracting(line -> line.path("tool").asString())
                .containsExactly("unknown");
    }

    @Test
    void fieldNamesAreNotKeptBetweenMessages() {
        String message = "{\"chosen by the client\":1}";
        assertThat(Json.WIRE.readTree(message).propertyNames().iterator().next())
                .isNotSameAs(
                        Json.WIRE.readTree(message).propertyNames().iterator().next());
    }
}
