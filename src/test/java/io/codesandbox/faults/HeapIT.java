package io.codesandbox.faults;

import static io.codesandbox.testing.Box.code;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The largest settings, used by many sessions at once, within the launcher's heap. */
class HeapIT {
    @Test
    void largeEditsOutputsAndRequestsAllFitOrMeetANamedLimit() {
        try (Server server = new Server(
                TestEngine.DOCKER,
                "--code-sandbox.max-sessions=8",
                "--code-sandbox.max-file-size=32MB",
                "--code-sandbox.max-request-size=32MB",
                "--code-sandbox.max-output-size=4MB",
                "--code-sandbox.workspace-size=128MB")) {
            List<Box> boxes = Stream.generate(server::open).limit(8).toList();
            // One wide character doubles a Java string, and a control character takes six bytes as JSON.
            String wide = "x".repeat(31_000_000) + "€";
            assertThat(atOnce(boxes, box -> box.startJs("fs.writeFileSync('big', 'x'.repeat(31e6) + '€')")))
                    .allSatisfy(Box::stdout);
            assertThat(atOnce(boxes, box -> box.start("edit_file", "path", "big", "old_text", "€", "new_text", "e")))
                    .allMatch(edit -> edit.path("replacements").asInt() == 1);
            String flood = "const text = '\\x01'.repeat(4e6) + '€'; console.log(text); console.error(text)";
            assertThat(atOnce(boxes, box -> box.start("run_js_code", "code", flood, "max_output_bytes", 4 << 20)))
                    .allMatch(run -> run.path("stdout_bytes").asInt() == 4_000_004);
            assertThat(atOnce(
                            boxes,
                            box -> box.start("write_files", "files", List.of(Map.of("path", "new", "content", wide)))))
                    .anyMatch(write -> write.get("ok").asBoolean())
                    .allMatch(
                            write -> write.get("ok").asBoolean() || code(write).equals("SESSION_LIMIT_EXCEEDED"));
            assertThat(server.finish()).doesNotContain("ERROR");
        }
    }

    private static List<JsonNode> atOnce(List<Box> boxes, Function<Box, Integer> start) {
        List<Integer> requests = boxes.stream().map(start).toList();
        return requests.stream().map(boxes.get(0).server()::payload).toList();
    }
}
