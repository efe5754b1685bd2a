package io.codesandbox.mcp.binding;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.mcp.WireClient;
import io.codesandbox.sandbox.FakeSupervisor;
import io.codesandbox.sandbox.SandboxRig;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ToolRepliesTest {
    private static final int LIMIT = 8 * 1024 * 1024;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {0x01, '"', '\n', 'a', 0x1f600})
    void aReplyIsCutToFitTheWireAfterEscaping(int point) throws IOException {
        SandboxRig rig = new SandboxRig(folder, "max-output-size=4MB");
        String character = Character.toString(point);
        String printed = character.repeat(4 * Sizes.MIB / Utf8.size(character));
        rig.programs(FakeSupervisor.prints(printed, Supervisor.Ending.EXITED, 0));
        try (WireClient client = WireClient.initialized(rig)) {
            JsonNode result = client.call("run_js_code", "{'code':'','max_output_bytes':4194304}");
            assertThat(client.lastLineBytes()).isBetween(LIMIT / 2, LIMIT);
            assertThat(result.path("stdout_truncated").asBoolean()).isTrue();
            assertThat(result.path("stdout_bytes").asInt()).isEqualTo(4 * Sizes.MIB);
            assertThat(result.path("stdout")
                            .asString()
                            .replace("\n[... cut to fit the reply ...]\n", "")
                            .codePoints()
                            .distinct())
                    .containsExactly(point);
        }
    }

    @Test
    void aRefusalByALimitHintsAtItsSetting() throws IOException {
        SandboxRig rig = new SandboxRig(folder, "max-sessions=1");
        rig.open();
        try (WireClient client = WireClient.initialized(rig)) {
            assertThat(client.call("create_sandbox", "{}").get("hint").asString())
                    .contains("max-sessions, which is 1");
        }
    }

    @Test
    void aFileOfControlCharactersIsCutAndFlagged() throws IOException {
        SandboxRig rig = new SandboxRig(folder);
        String file = "'session_id':'" + rig.open().value() + "',";
        try (WireClient client = WireClient.initialized(rig)) {
            client.call(
                    "write_files",
                    "{" + file + "'files':[{'path':'a','content':'" + "\\u0001".repeat(Sizes.MIB) + "'}]}");
            JsonNode result = client.call("read_file", "{" + file + "'path':'a','max_bytes':2097152}");
            assertThat(client.lastLineBytes()).isBetween(LIMIT / 2, LIMIT);
            assertThat(result.path("truncated").asBoolean()).isTrue();
            assertThat(result.path("size").asInt()).isEqualTo(Sizes.MIB);
        }
    }

    @Test
    void aTimeoutIsASuccessfulCallThatSaysTheSessionIsGone() throws IOException {
        SandboxRig rig = new SandboxRig(folder);
        rig.programs(FakeSupervisor.prints("partial", Supervisor.Ending.TIMEOUT, 137));
        try (WireClient client = WireClient.initialized(rig)) {
            assertThat(client.call(
                            "run_javascript", "{'session_id':'" + rig.open().value() + "','entrypoint':'main.js'}"))
                    .isEqualTo(JsonMapper.shared().readTree("""
                    {"ok": true, "exit_code": 124, "stdout": "partial", "stderr": "", "timed_out": true,
                     "stdout_truncated": false, "stderr_truncated": false, "stdout_bytes": 7, "stderr_bytes": 0,
                     "duration_ms": 1, "termination_reason": "TIMEOUT", "session_destroyed": true,
                     "hint": "The timeout removed the session, with its files and variables. Start again with a larger \
                    timeout_seconds. Had the user set code-sandbox.fail-closed=false, as the agent profile does, it would \
                    have been kept."}"""));
        }
    }

    @Test
    void anUnexpectedFailureGivesNothingAway() throws IOException {
        SandboxRig rig = new SandboxRig(folder);
        rig.programs((sandbox, output, call) -> {
            throw new IllegalStateException("private");
        });
        try (WireClient client = WireClient.initialized(rig)) {
            JsonNode result =
                    client.call("run_javascript", "{'session_id':'" + rig.open().value() + "','entrypoint':'main.js'}");
            assertThat(result.toString())
                    .contains("INTERNAL_ERROR", "session_destroyed")
                    .doesNotContain("private", "Exception");
        }
    }

    @Test
    void anUnwritableAuditLogDoesNotFailTheCall() throws IOException {
        try (WireClient client = WireClient.initialized(new SandboxRig(Files.createFile(folder.resolve("file"))))) {
            assertThat(client.call("create_sandbox", "{}").path("ok").asBoolean())
                    .isTrue();
        }
    }
}
