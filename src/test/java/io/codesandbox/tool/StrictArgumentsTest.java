package io.codesandbox.tool;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.mcp.WireClient;
import io.codesandbox.model.SessionId;
import io.codesandbox.sandbox.SandboxRig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

@ParameterizedClass
@EnumSource(WireClient.Protocol.class)
class StrictArgumentsTest {
    @Parameter
    WireClient.Protocol protocol;

    @TempDir
    Path folder;

    private SandboxRig rig;
    private WireClient client;
    private SessionId session;

    @BeforeEach
    void connect() throws IOException {
        rig = new SandboxRig(folder, "max-timeout=50");
        client = WireClient.speaking(protocol, rig);
        session = rig.open();
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
    }

    /** "$" stands for the session's field. */
    private JsonNode call(String tool, String arguments) {
        return client.call(tool, arguments.replace("$", "'session_id':'" + session.value() + "'"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    run_js_code    | {'code':'','timeout_seconds':'5'}             | timeout_seconds must be an integer
                    run_js_code    | {'code':'','timeout_seconds':1.5}             | timeout_seconds must be an integer
                    run_js_code    | {'code':'','timeout_seconds':0}               | from 1 to 50
                    run_js_code    | {'code':'','timeout_seconds':51}              | from 1 to 50
                    run_js_code    | {'code':'','timeout_seconds':4294967297}      | from 1 to 50
                    run_js_code    | {'code':'','timeout_seconds':1e999}           | from 1 to 50
                    run_js_code    | {'code':'','timeout':5}                       | nearest valid field is 'timeout_seconds'
                    run_js_code    | {'code':'','private':null}                    | unknown field
                    run_js_code    | {'code':5}                                    | code must be a string
                    run_js_code    | {'code':null}                                 | code is required
                    run_js_code    | {'code':'\\ud800'}                            | code must be valid Unicode
                    run_js_code    | null                                          | code is required
                    run_js_code    | ['private']                                   | arguments must be an object
                    create_sandbox | {'profile':'private:latest'}                  | profile must be one of
                    list_files     | {'start_line':1}                              | unknown field. The valid fields are
                    list_files     | {'sessionId':'private'}                       | nearest valid field is 'session_id'
                    list_files     | {$,'recursive':'yes'}                         | recursive must be true or false
                    list_files     | {$,'max_depth':11}                            | from 0 to 10
                    read_file      | {$,'path':'main.js','max_bytes':2097153}      | from 1 to 2097152
                    delete_files   | {$,'paths':[]}                                | 1 to 100 items
                    delete_files   | {$,'paths':'main.js'}                         | paths must be an array
                    delete_files   | {$,'paths':['main.js',null]}                  | paths[1] must be a string
                    write_files    | {$,'files':[{'path':'a'}]}                    | files[0].content is required
                    write_files    | {$,'files':[{'path':'a','contents':''}]}      | nearest valid field is 'content'
                    write_files    | {$,'files':[{'wait_for_previous':true}]}      | files[0] has an unknown field
                    run_javascript | {$,'entrypoint':'private.py'}                 | entrypoint must end in .js
                    run_javascript | {$,'entrypoint':'main.js','arguments':['\\u0000']} | arguments[0]
                    run_python     | {$,'entrypoint':'main.py'}                    | profile 'python-offline'
                    """)
    void aBadRequestNamesItsFaultAndChangesNothing(String tool, String arguments, String words) {
        JsonNode error = call(tool, arguments).path("error");
        assertThat(error.path("code").asString()).isEqualTo("INVALID_REQUEST");
        assertThat(error.path("message").asString()).contains(words).doesNotContain("private");
        assertThat(rig.audited())
                .extracting(line -> line.path("result").asString())
                .containsExactly("INVALID_REQUEST");
        assertThat(call("list_files", "{$}").path("files").findValuesAsString("path"))
                .containsExactly("main.js");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'timeout_seconds':null|30",
                "'timeout_seconds':1|1",
                "'timeout_seconds':50|50",
                "'wait_for_previous':true|30"
            })
    void nullMeansAbsentAndBoundsAreInclusive(String field, int seconds) {
        assertThat(call("run_js_code", "{'code':''," + field + "}").path("ok").asBoolean())
                .isTrue();
        assertThat(rig.lastProgram().timeout()).isEqualTo(Duration.ofSeconds(seconds));
    }

    @ParameterizedTest
    @CsvSource({"32,4096,true", "33,1,false", "1,4097,false"})
    void programArgumentsAreBounded(int count, int bytes, boolean accepted) {
        String arguments = String.join(",", Collections.nCopies(count, "'" + "a".repeat(bytes) + "'"));
        assertThat(call("run_javascript", "{$,'entrypoint':'main.js','arguments':[" + arguments + "]}")
                        .path("ok")
                        .asBoolean())
                .isEqualTo(accepted);
    }

    @Test
    void programArgumentsReachNodeAsTheyAre() {
        call("run_javascript", "{$,'entrypoint':'main.js','arguments':['a b; c','','--eval']}");
        assertThat(rig.lastProgram().argv()).containsExactly("node", "/workspace/main.js", "a b; c", "", "--eval");
    }
}
