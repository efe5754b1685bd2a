package io.codesandbox.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Utf8;
import org.junit.jupiter.api.Test;

class InstructionsTest {
    @Test
    void theyFitWhatClientsShowAndNameOnlyListedTools() {
        assertThat(Utf8.size(Instructions.of(tool -> true))).isLessThan(2000);
        assertThat(Instructions.of(tool -> true)).contains("run_command", "import_files", "export_files");
        assertThat(Instructions.of("run_command"::equals)).doesNotContain("import_files", "export_files");
        assertThat(Instructions.of(tool -> false)).doesNotContain("run_command", "check_job");
    }
}
