package io.codesandbox.mcp.opening;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class OpeningTest {
    private static final String HELLO =
            "{'jsonrpc':'2.0','id':1,'method':'initialize','params':{'protocolVersion':'old','capabilities':{'roots':{}},'clientInfo':{'name':'n','version':'1'}}}\n";
    private static final String LIST = "{'jsonrpc':'2.0','id':'é\\'','method':'tools/list'}\n";
    private static final String META =
            "'params':{'_meta':{'io.modelcontextprotocol/protocolVersion':'new','io.modelcontextprotocol/clientCapabilities':{}}}";
    private static final String CALL = "{'jsonrpc':'2.0','id':3,'method':'tools/call','params':{'name':'x'}}\n";

    @TempDir
    Path folder;

    private KeptReplies kept;
    private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    private Opening opening;

    /** The server's result is the request's method, and whether it is stateless. */
    @BeforeEach
    void keep() throws IOException {
        kept = new KeptReplies(folder.resolve("replies/one"));
        kept.keep(
                List.of("old"),
                "new",
                request -> "[" + Json.WIRE.readTree(request).get("method") + "," + request.contains("_meta") + "]",
                List.of(Files.createDirectory(folder.resolve("needed"))));
    }

    /** Returns what is left for the transport. */
    private String open(String lines) throws IOException {
        opening =
                Opening.start(new ByteArrayInputStream(lines.replace('\'', '"').getBytes(UTF_8)), sent, kept);
        return new String(opening.remainingInput().readAllBytes(), UTF_8).replace('"', '\'');
    }

    private List<String> sent() {
        return sent.toString(UTF_8).replace('"', '\'').lines().toList();
    }

    @Test
    void theRepeatedHandshakeKeepsThatTheClientCanAskTheUser() throws IOException {
        assertThat(open(HELLO.replace("roots", "elicitation")))
                .contains("'id':'opening'", "'capabilities':{'elicitation':{}}");
    }

    @Test
    void theHandshakeAndTheListAreAnsweredAndLaterCallsAreLeftInOrder() throws IOException {
        String left = open(HELLO + "{'jsonrpc':'2.0','method':'notifications/initialized'}\n" + LIST + CALL + LIST);
        opening.remainingOutput().write("answer to the repeated ".getBytes(UTF_8));
        opening.remainingOutput().write("handshake\nanswer to the call\n".getBytes(UTF_8));

        assertThat(left).isEqualTo(OpeningRequest.initialize("old", false).replace('"', '\'') + "\n" + CALL + LIST);
        assertThat(sent())
                .containsExactly(
                        "{'jsonrpc':'2.0','id':1,'result':['initialize',false]}",
                        "{'jsonrpc':'2.0','id':'é\\'','result':['tools/list',false]}",
                        "answer to the call");
    }

    @Test
    void aStatelessClientIsAnsweredWithNoHandshake() throws IOException {
        String left = open("{'jsonrpc':'2.0','id':1,'method':'server/discover'," + META
                + "}\n{'jsonrpc':'2.0','id':2,'method':'tools/list'," + META + "}\n" + CALL);
        opening.remainingOutput().write("answer\n".getBytes(UTF_8));

        assertThat(left).isEqualTo(CALL);
        assertThat(sent())
                .containsExactly(
                        "{'jsonrpc':'2.0','id':1,'result':['server/discover',true]}",
                        "{'jsonrpc':'2.0','id':2,'result':['tools/list',true]}",
                        "answer");
    }

    static Stream<String> unusual() {
        return Stream.of(
                LIST,
                "\n",
                "[]\n",
                "{\n",
                HELLO.strip(),
                HELLO.strip() + " 1\n",
                HELLO.replace("old", "unknown"),
                HELLO.replace("2.0", "1.0"),
                HELLO.replace("'id':1", "'id':1.5"),
                HELLO.replace("'id':1", "'id':null"),
                HELLO.replace("'id':1", "'id':99999999999999999999"),
                HELLO.replace("'clientInfo'", "'other'"),
                HELLO.replace("{'roots':{}}", "7"),
                HELLO.replace("'n'", "'" + "n".repeat(70_000) + "'"),
                "{'jsonrpc':'2.0','id':1,'method':'initialize old'}\n",
                "{'jsonrpc':'2.0','id':1,'method':'tools/list'," + META.replace("clientCapabilities", "x") + "}\n");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("unusual")
    void anythingUnusualIsLeftWholeForTheServer(String line) throws IOException {
        assertThat(open(line)).isEqualTo(line);
        assertThat(sent()).isEmpty();
    }

    @Test
    void nothingIsAnsweredOnceARequiredFolderIsGone() throws IOException {
        Files.delete(folder.resolve("needed"));

        assertThat(open(HELLO)).isEqualTo(HELLO);
        assertThat(kept.isMissing()).isTrue();
    }

    @Test
    void nothingIsAnsweredFromAFileThatIsCutShort() throws IOException {
        String whole = Files.readString(kept.file());
        Files.writeString(kept.file(), whole.substring(0, whole.length() - 8));

        assertThat(open(HELLO)).isEqualTo(HELLO);
    }
}
